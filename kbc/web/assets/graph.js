// The graph of the whole wiki: links pull pages together, and all pages push each other apart.
"use strict";

(() => {
  const svg = $(".atlas > svg");
  const view = { x: 0, y: 0, zoom: 1 };
  const everyPage = window.kbcLinks.pages.map(([title, group, file, tone]) => ({ title, group, file, tone }));
  let pages = [];
  let links = [];
  let pointed = null;

  function drawn(tag, attributes, ...children) {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function choosePages() {
    const groups = new Set($$(".legend input:checked").map((box) => box.value));
    pages = everyPage.filter((page) => groups.has(page.group));
    links = window.kbcLinks.links.map((ends) => ends.map((at) => everyPage[at]));
    links = links.filter((ends) => ends.every((page) => groups.has(page.group)));
    for (const page of pages) page.near = new Set([page]);
    for (const [one, other] of links) {
      one.near.add(other);
      other.near.add(one);
    }
    pages.sort((a, b) => b.near.size - a.near.size);
    for (const page of pages) {
      page.radius = 2.5 + Math.sqrt(page.near.size) * Math.min(1, 11 / Math.sqrt(pages.length));
      page.label = page.title.length > 34 ? `${[...page.title].slice(0, 32).join("").trimEnd()}…` : page.title;
      page.name = drawn("text", { y: page.radius + 12 }, page.label);
      const parts = [drawn("title", {}, page.title), drawn("circle", { r: page.radius })];
      page.node = drawn("a", { href: siteTop + page.file, class: page.tone }, ...parts);
      for (const type of ["mouseenter", "focus"]) page.node.addEventListener(type, () => point(page));
      for (const type of ["mouseleave", "blur"]) page.node.addEventListener(type, () => point(null));
    }
    $(".nodes", svg).replaceChildren(...pages.map((page) => page.node));
    $(".names", svg).replaceChildren(...pages.map((page) => page.name));
    pointed = null;
    layOut();
    draw();
  }

  // Starts from a spiral and uses no chance, so that a wiki always looks the same.
  function layOut() {
    const spread = (at, turn) => 2 * Math.sqrt(at + 0.5) * turn(at * 2.4);
    const bodies = pages.map((page, at) => ({ x: spread(at, Math.cos), y: spread(at, Math.sin), dx: 0.5, dy: 0.5 }));
    pages.forEach((page, at) => (page.body = bodies[at]));
    const steps = Math.min(300, Math.ceil(9e7 / (pages.length ** 2 + 1)));
    for (let step = steps; step > 0; step--) {
      for (const body of bodies) Object.assign(body, { dx: -body.x * 0.35, dy: -body.y * 0.35 });
      repel(bodies);
      attract();
      const reach = 0.02 + Math.sqrt(pages.length) * 0.3 * (step / steps) ** 2;
      for (const body of bodies) {
        const share = Math.min(1, reach / (Math.hypot(body.dx, body.dy) || 1));
        body.x += body.dx * share;
        body.y += body.dy * share;
      }
    }
    for (const axis of ["x", "y"]) {
      const [low, high] = [Math.min, Math.max].map((pick) => pick(...bodies.map((body) => body[axis])));
      for (const body of bodies) body[axis] = (body[axis] - (low + high) / 2) / (high - low || 1);
    }
  }

  function repel(bodies) {
    for (let a = 0; a < bodies.length; a++) {
      for (let b = 0; b < a; b++) {
        const x = bodies[a].x - bodies[b].x;
        const y = bodies[a].y - bodies[b].y;
        const force = 1 / (x * x + y * y + 0.01);
        bodies[a].dx += x * force;
        bodies[a].dy += y * force;
        bodies[b].dx -= x * force;
        bodies[b].dy -= y * force;
      }
    }
  }

  // A link between two hubs says little, so it pulls little.
  function attract() {
    for (const [one, other] of links) {
      const force = 1.5 / Math.min(one.near.size, other.near.size);
      const x = (one.body.x - other.body.x) * force;
      const y = (one.body.y - other.body.y) * force;
      one.body.dx -= x;
      one.body.dy -= y;
      other.body.dx += x;
      other.body.dy += y;
    }
  }

  function draw() {
    const { width, height } = svg.getBoundingClientRect();
    for (const page of pages) {
      page.x = width / 2 + view.x + page.body.x * Math.min(width * 0.84, height * 1.7) * view.zoom;
      page.y = height / 2 + view.y + page.body.y * (height - 70) * view.zoom;
      for (const part of [page.node, page.name]) part.setAttribute("transform", `translate(${page.x} ${page.y})`);
    }
    $(".all", svg).setAttribute("d", lines(links));
    point(pointed);
  }

  function lines(pairs) {
    return pairs.map(([a, b]) => `M${a.x | 0} ${a.y | 0}L${b.x | 0} ${b.y | 0}`).join("");
  }

  // Names the pages that have room, the most linked first.
  function point(chosen) {
    pointed = chosen;
    svg.classList.toggle("pointed", Boolean(chosen));
    $(".lit", svg).setAttribute("d", lines(links.filter((ends) => ends.includes(chosen))));
    const { width, height } = svg.getBoundingClientRect();
    const named = [];
    for (const page of new Set(chosen ? [chosen, ...pages] : pages)) {
      const near = !chosen || chosen.near.has(page);
      const box = { x: page.x, y: page.y + page.radius, half: page.label.length * 3.3 + 6 };
      const inside = box.x > box.half && box.x < width - box.half && box.y > 0 && box.y < height;
      const clashes = (other) => Math.abs(other.y - box.y) < 24 && Math.abs(other.x - box.x) < other.half + box.half;
      const fits = page === chosen || (near && inside && !named.some(clashes));
      if (fits) named.push(box);
      page.node.classList.toggle("near", near);
      page.name.classList.toggle("named", fits);
    }
  }

  // `x` and `y` are from the middle, and stay where they are.
  function zoom(factor, x = 0, y = 0) {
    const change = Math.min(Math.max(view.zoom * factor, 0.5), 30) / view.zoom;
    Object.assign(view, { zoom: view.zoom * change, x: x + (view.x - x) * change, y: y + (view.y - y) * change });
    draw();
  }

  svg.addEventListener("wheel", (event) => {
    const box = svg.getBoundingClientRect();
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.x - box.x - box.width / 2, event.y - box.y - box.height / 2);
  }, { passive: false });
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons || !event.isPrimary) return;
    view.x += event.movementX;
    view.y += event.movementY;
    draw();
  });
  for (const button of $$("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  $(".legend").addEventListener("change", choosePages);
  addEventListener("resize", draw);
  choosePages();
})();
