// Every page reads and links without this script. It adds the theme switch, suggestions and keys.
"use strict";

const root = document.documentElement;
const siteTop = root.dataset.top;
const framed = new URLSearchParams(location.search).has("panel") && window.parent !== window;
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setTheme(theme) {
  if (theme === "light" || theme === "dark") root.dataset.theme = theme;
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  setTheme(theme);
  $(".panel iframe")?.contentWindow.postMessage({ theme }, "*");
  try {
    // Going back to the system's theme goes back to following it.
    if (theme === system) localStorage.removeItem("kbc-theme");
    else localStorage.setItem("kbc-theme", theme);
  } catch {
    // Without storage the choice lasts for this page.
  }
}

function pagesNamed(query, limit) {
  const wanted = fold(query).trim();
  const words = wanted.split(/\s+/);
  const found = [];
  for (const page of wanted ? (window.kbcTitles ?? []) : []) {
    const [title, kind, file, aliases] = page;
    const names = (page.folded ??= [title, ...aliases].map(fold));
    const name = names.find((name) => words.every((word) => name.includes(word)));
    if (name === undefined) continue;
    const after = name.startsWith(wanted) ? name.slice(wanted.length) : null;
    const rank = after === null ? 2 : Number(/^[\p{L}\p{N}]/u.test(after));
    found.push({ title, kind, file, order: rank * 1000 + name.length });
  }
  return found
    .sort((a, b) => a.order - b.order)
    .slice(0, limit)
    .map(({ title, kind, file }) => element("a", { href: siteTop + file }, title, element("small", {}, kind)));
}

function suggestPages(input) {
  const list = element("div", { className: "suggestions", id: "suggestions", role: "listbox", hidden: true });
  Object.assign(input, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });
  input.setAttribute("aria-controls", list.id);
  input.parentNode.append(list);
  let chosen = -1;

  function choose(at) {
    chosen = at;
    [...list.children].forEach((option, number) => (option.ariaSelected = String(number === at)));
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  }
  function show(options) {
    options.forEach((option, at) => Object.assign(option, { id: `suggestion-${at}`, role: "option", tabIndex: -1 }));
    list.replaceChildren(...options);
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    choose(-1);
  }
  const update = () => show(document.activeElement === input ? pagesNamed(input.value, 8) : []);
  const load = () => document.head.append(element("script", { src: `${siteTop}data/titles.js`, onload: update }));

  if (!window.kbcTitles) input.addEventListener("focus", load, { once: true });
  input.addEventListener("input", update);
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const options = list.children.length;
    if (event.isComposing) return;
    if (event.key === "Escape") options ? show([]) : input.blur();
    else if (event.key === "ArrowDown" && options) choose(chosen + 1 < options ? chosen + 1 : -1);
    else if (event.key === "ArrowUp" && options) choose(chosen < 0 ? options - 1 : chosen - 1);
    else if (event.key === "Enter" && chosen >= 0 && !event.ctrlKey && !event.metaKey) list.children[chosen].click();
    else return;
    event.preventDefault();
  });
}

function askOnce(form) {
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit($(".primary", form));
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter?.formMethod !== "post") return;
    // A second click would pay for the same answer twice.
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
    event.submitter.textContent = "Asking…";
  });
  const reset = () => {
    form.ariaBusy = null;
    $(".primary", form).textContent = "Ask";
  };
  addEventListener("pageshow", reset);
  form.addEventListener("input", reset);
}

function lightLinks(graph) {
  const light = (event) => {
    const node = /over|in$/.test(event.type) ? event.target.closest("[data-node]")?.dataset.node : undefined;
    for (const path of $$("path", graph)) path.classList.toggle("lit", path.dataset.ends.split(" ").includes(node));
  };
  for (const type of ["mouseover", "mouseleave", "focusin", "focusout"]) graph.addEventListener(type, light);
}

const KEYS = {
  "/": () => {
    $("input[name=q]").focus();
    $("input[name=q]").select();
  },
  j: () => stepQuote(1),
  k: () => stepQuote(-1),
  o: () => $(".panel:not([hidden]) .whole")?.click(),
  t: switchTheme,
  Escape: () => closeQuote(),
};

root.classList.add("scripted");
root.classList.toggle("framed", framed);
try {
  setTheme(framed ? new URLSearchParams(location.search).get("panel") : localStorage.getItem("kbc-theme"));
} catch {
  // The system's theme stands.
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  if (framed) parent.postMessage({ key: event.key }, "*");
  else KEYS[event.key]();
});
addEventListener("message", ({ source, data }) => {
  if (framed && source === parent) setTheme(data.theme);
  else if (source === $(".panel iframe")?.contentWindow && Object.hasOwn(KEYS, data.key)) KEYS[data.key]();
});
addEventListener("DOMContentLoaded", () => {
  $(".theme").addEventListener("click", switchTheme);
  $$("input[name=q]").forEach(suggestPages);
  $$("form:has(.primary)").forEach(askOnce);
  $$(".graph").forEach(lightLinks);
  if ($(".search #titles")) {
    const pages = pagesNamed($("input[name=q]").value, 8);
    $("#titles ul").append(...pages.map((link) => element("li", {}, link)));
    $("#titles").hidden = !pages.length;
    if (pages.length && !$("#hits li")) $("#no-hits").textContent = "Only the names of pages match.";
  }
});
