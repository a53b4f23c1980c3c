// A citation's quote: on a card while it is pointed at, and in its source once it is clicked.
"use strict";

const CURRENT = ".cite[aria-current]";

function markQuote() {
  const fact = /^#([0-9a-f]{12})$/.exec(location.hash)?.[1];
  for (const sentence of $$(".quoted")) sentence.classList.remove("quoted");
  for (const sentence of fact ? $$(`[data-facts~="${fact}"]`) : []) sentence.classList.add("quoted");
}

// The page's own legend has the words.
function howChecked(within) {
  const { standing, doubt } = within.closest(".statement")?.dataset ?? {};
  const legend = standing && $(`.standings [data-standing="${standing}"]`);
  if (!legend) return [];
  const name = element("b", {}, $("span", legend).textContent);
  const line = element("p", { className: "how" }, name, ` ${doubt ?? legend.title}`);
  line.dataset.standing = standing;
  return [line];
}

function footnoteOf(citation) {
  const same = (mark) => mark.href === citation.href;
  const mark = $$("[aria-details]", citation.closest(".statement") ?? citation.parentNode).find(same);
  return mark && document.getElementById(mark.getAttribute("aria-details"));
}

function showCard(target) {
  const card = $(".card");
  const quote = [...(footnoteOf(target)?.children ?? [])].map((part) => part.cloneNode(true));
  card.replaceChildren(...quote, ...howChecked(target));
  card.hidden = !card.children.length || target.matches(CURRENT);
  const box = [...target.getClientRects()].at(-1);
  const fitsBelow = box.bottom + card.offsetHeight + 16 < innerHeight;
  card.style.left = `${Math.max(8, Math.min(box.left - 40, root.clientWidth - card.offsetWidth - 8))}px`;
  card.style.top = `${Math.max(8, fitsBelow ? box.bottom + 8 : box.top - card.offsetHeight - 8)}px`;
}

function hideCard() {
  if ($(".card")) $(".card").hidden = true;
}

// The panel is a frame, since a page that was opened from a folder may not fetch another.
function openQuote(citation) {
  const panel = $(".panel");
  const address = new URL(citation.href);
  const label = citation.matches(".mark, .near") ? footnoteOf(citation)?.querySelector(".cite") : citation;
  const place = label?.textContent ?? citation.ariaLabel ?? "Evidence";
  const usesButtons = document.activeElement.matches(".panel button");
  address.searchParams.set("panel", root.dataset.theme ?? "");
  $(CURRENT)?.removeAttribute("aria-current");
  citation.setAttribute("aria-current", "true");
  $(".place", panel).textContent = place;
  $(".whole", panel).href = citation.href;
  // A new frame each time keeps quotes out of the browser's history.
  for (const old of $$("iframe, .how", panel)) old.remove();
  panel.append(...howChecked(citation), element("iframe", { src: address, title: place }));
  keepInPlace(citation, () => {
    panel.hidden = false;
    document.body.classList.add("with-panel");
  });
  hideCard();
  citation.scrollIntoView({ block: "nearest" });
  if (!usesButtons) panel.focus({ preventScroll: true });
}

function closeQuote() {
  const citation = $(CURRENT);
  if (citation) {
    $(".panel iframe").remove();
    keepInPlace(citation, () => {
      $(".panel").hidden = true;
      document.body.classList.remove("with-panel");
    });
    citation.focus({ preventScroll: true });
    citation.removeAttribute("aria-current");
    citation.scrollIntoView({ block: "nearest" });
  }
  hideCard();
}

function keepInPlace(anchor, reflow) {
  const before = anchor.getBoundingClientRect().top;
  reflow();
  scrollBy(0, anchor.getBoundingClientRect().top - before);
}

function stepQuote(step) {
  const current = $(CURRENT) ?? document.activeElement;
  // A reworded line of a list cites its fact twice, and the footnotes repeat the marks.
  const repeats = current.closest(".footnotes") ? "main > :not(.footnotes) *" : ".footnotes *, .tail .mark";
  const citations = $$("a.cite").filter((citation) => citation === current || !citation.matches(repeats));
  const at = citations.indexOf(current);
  const next = at < 0 ? citations.find((citation) => citation.getBoundingClientRect().top > 60) : citations[at + step];
  if (next) openQuote(next);
}

function clickStatement(statement) {
  const citation = $("a.cite", statement) ?? statement.closest("tr")?.querySelector("a.cite");
  if (citation) openQuote(citation);
  else showCard(statement);
}

addEventListener("hashchange", markQuote);
addEventListener("DOMContentLoaded", markQuote);
addEventListener("scroll", hideCard, { passive: true });
for (const type of ["mouseover", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const citation = target.closest?.("a.cite, a.mark");
    if (citation && !citation.closest(".footnotes")) showCard(citation);
    else hideCard();
  });
}
addEventListener("click", (event) => {
  const target = event.target.closest("a, button, .statement");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (target.matches(".pager a")) target.search = location.search;
  else if (target.matches(".statement") && getSelection().isCollapsed) clickStatement(target);
  else if (target.dataset.step) stepQuote(Number(target.dataset.step));
  else if (target.matches(".close, a.cite")) {
    event.preventDefault();
    if (target.matches(`.close, ${CURRENT}`)) closeQuote();
    else openQuote(target);
  }
});
