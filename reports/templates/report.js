// The figures are in the page already. This adds their sliders, tooltips and links for saving.
const tip = document.getElementById("tip");
const REACH = 24; // pixels from a mark within which a pointer gets its tooltip
let current = null; // the mark whose tooltip shows

// Conditions such as "size=3 trees>=2". `holds` in drawn.py has the same rule.
function holds(when, state) {
  return when.split(" ").every((condition) => {
    const [name, value] = condition.split("=");
    return name.endsWith(">") ? state[name.slice(0, -1)] >= value : state[name] == value;
  });
}

function addSliders(figure) {
  const inputs = [...figure.querySelectorAll(".control input")];
  function move() {
    const state = {};
    for (const input of inputs) {
      const [value, text] = JSON.parse(input.dataset.options)[input.value];
      state[input.name] = value;
      input.nextElementSibling.textContent = input.ariaValueText = text;
    }
    for (const mark of figure.querySelectorAll("[data-when]")) {
      const shown = holds(mark.dataset.when, state);
      if (mark instanceof HTMLElement) mark.hidden = !shown;
      else mark.setAttribute("display", shown ? "inline" : "none");
    }
  }
  for (const input of inputs) {
    input.disabled = false;
    input.addEventListener("input", move);
  }
}

function show(mark) {
  if (mark === current) return;
  current?.classList.remove("current");
  current = mark;
  tip.textContent = mark?.dataset.tip ?? "";
  if (!mark) return;
  mark.classList.add("current");
  const box = mark.getBoundingClientRect();
  const left = Math.min(box.x + box.width / 2 - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 8);
  const above = box.top - tip.offsetHeight - 12;
  tip.style.translate = `${scrollX + Math.max(8, left)}px ${scrollY + (above > 0 ? above : box.bottom + 12)}px`;
}

function addTooltips(chart) {
  if (!chart.querySelector("[data-tip]")) return;
  const marks = () => [...chart.querySelectorAll('[data-tip]:not([display="none"])')].filter((mark) => mark.closest(".panel").offsetWidth);
  function point({ clientX: x, clientY: y }) {
    let [nearest, least] = [null, REACH];
    for (const mark of marks()) {
      const box = mark.getBoundingClientRect();
      // A small mark counts from its middle, and a line or a bar from its edge, but gives way to small marks.
      const distance = box.width + box.height < 30
        ? Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y)
        : 12 + Math.hypot(Math.max(0, box.left - x, x - box.right), Math.max(0, box.top - y, y - box.bottom));
      if (distance < least) [nearest, least] = [mark, distance];
    }
    show(nearest);
  }
  chart.tabIndex = 0;
  chart.role = "application"; // so that screen readers hand on the arrow keys
  chart.ariaLabel += ". The left and right arrow keys read its values.";
  chart.addEventListener("pointermove", point);
  chart.addEventListener("click", point);
  chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show(null));
  chart.addEventListener("blur", () => chart.contains(current) && show(null));
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = marks();
    const at = all.indexOf(current);
    const next = all.at(at < 0 ? Math.min(0, step) : (at + step) % all.length);
    next.scrollIntoView({ block: "nearest" });
    show(next);
  });
}

// The figure as its file has it, with the sliders where they now stand.
function svg(figure, sheet) {
  const panels = [...figure.querySelectorAll(".panel:not(.narrow) > svg")].map((panel) => {
    const copy = panel.cloneNode(true);
    copy.querySelectorAll('[display="none"]').forEach((mark) => mark.remove());
    return new XMLSerializer().serializeToString(copy);
  });
  return sheet.replaceAll("<!--panel-->", () => panels.shift());
}

async function png(text) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function addSaving(figure, links) {
  const packed = () => new Blob([Uint8Array.from(atob(links.dataset.csv), (letter) => letter.charCodeAt(0))]);
  const files = {
    svg: () => new Blob([svg(figure, links.dataset.sheet)], { type: "image/svg+xml" }),
    png: () => png(svg(figure, links.dataset.sheet)),
    csv: () => new Response(packed().stream().pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "text/csv" } }).blob(),
  };
  links.hidden = false;
  for (const link of links.querySelectorAll("a")) {
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      const href = URL.createObjectURL(await files[link.download.slice(-3)]());
      Object.assign(document.createElement("a"), { href, download: link.download }).click();
    });
  }
}

for (const figure of document.querySelectorAll("figure:has(.chart)")) {
  addSliders(figure);
  addTooltips(figure.querySelector(".chart"));
  addSaving(figure, figure.querySelector(".save"));
}
addEventListener("keydown", (event) => event.key === "Escape" && show(null));
addEventListener("resize", () => show(null));
addEventListener("beforeprint", () => document.querySelectorAll("details:not(.long)").forEach((part) => (part.open = true)));
document.body.classList.add("ready");
