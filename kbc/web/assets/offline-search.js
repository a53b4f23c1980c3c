// Search for the static site: BM25 over the beginnings of words, in the passages, headings and titles of the sources.
"use strict";

(() => {
  const HITS = 30;
  const UNSPACED = "\\p{sc=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
  const WORDS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
  const { sources, stopWords } = window.kbcPassages;
  const quickFold = (text) => (/[^\0-\x7f]/.test(text) ? fold(text) : text.toLowerCase());

  // Terms are letters and digits only, so none can act as syntax in a pattern.
  function patternsOf(query) {
    const all = [...fold(query).matchAll(WORDS)];
    const telling = all.filter(([word]) => !stopWords.includes(word));
    const patterns = (telling.length ? telling : all).flatMap(([word, unspaced]) => {
      const letters = [...word];
      if (unspaced) return letters.length > 1 ? letters.slice(1).map((letter, at) => letters[at] + letter) : letters;
      const stem = word.replace(/(?<=\p{L}{4})(?:ing|ed|es|s|e|y)$/u, "");
      const end = letters.length < 3 || /\d$/.test(word) ? "(?![a-z\\d])" : "[a-z]*";
      return `(?<![a-z\\d])${stem}${end}`;
    });
    return [...new Set(patterns)];
  }

  function search(patterns) {
    const tests = patterns.map((pattern) => new RegExp(pattern));
    const holders = tests.map(() => 0);
    const found = [];
    let passages = 0;
    let letters = 0;
    for (const source of sources) {
      const headings = source.sections.map((section) => quickFold([source.title, ...section].join(" ")));
      const headed = headings.map((heading) => tests.map((test) => test.test(heading)));
      let above = null;
      for (const passage of source.passages) {
        // A title or a heading is found at the passage that follows it.
        const section = source.sections[passage[4]];
        const opened = above ? section.filter((heading) => !above.includes(heading)) : [source.title, ...section];
        const text = quickFold(opened.length ? [...opened, passage[0]].join(" ") : passage[0]);
        const titled = headed[passage[4]];
        above = section;
        const held = tests.map((test) => test.test(text));
        passages += 1;
        letters += text.length;
        held.forEach((holds, at) => (holders[at] += holds));
        if (held.includes(true)) found.push({ source, passage, held, titled });
      }
    }
    const weights = holders.map((count) => Math.log(1 + (passages - count + 0.5) / (count + 0.5)));
    for (const hit of found) {
      const brevity = 2.2 / (1.9 + (0.3 * hit.passage[0].length * passages) / letters);
      hit.score = weights.reduce((sum, weight, at) => sum + weight * (hit.held[at] * brevity + hit.titled[at] * 0.3), 0);
    }
    return found.sort((a, b) => b.score - a.score).slice(0, HITS);
  }

  function show({ source, passage: [text, fact, place, part, section] }, patterns) {
    const shown = text.length > 600 ? `${text.slice(0, 599)}…` : text;
    const words = new RegExp(`(${patterns.join("|")})`, "i");
    const mark = (run) => run.split(words).map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
    const marked = shown.split(/`+([^`]+)`+/).flatMap((run, at) => (at % 2 ? element("code", {}, ...mark(run)) : mark(run)));
    const citation = element("a", { className: "cite", href: `${source.files[part]}#${fact}` }, source.name + place);
    const whereabouts = [...new Set([source.title, ...source.sections[section]])].join(" › ");
    const tail = element("p", { className: "tail" }, citation, " ", ...mark(whereabouts));
    return element("li", {}, element("p", { dir: "auto" }, ...marked), tail);
  }

  const query = (new URLSearchParams(location.search).get("q") ?? "").trim();
  if (query) {
    const patterns = patternsOf(query);
    const hits = search(patterns);
    $("input[name=q]").value = query;
    $("#hits ol").append(...hits.map((hit) => show(hit, patterns)));
    $("#hits").hidden = false;
    $("#no-hits").hidden = hits.length > 0;
  }
})();
