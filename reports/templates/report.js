// Draws the charts one after another, nearest the reader first, so that the page stays responsive
// and every chart is there for printing.
const AXIS_ROOM = 75; // pixels beside a panel, for its axis
const LABEL_ROOM = 185; // the most, where the axis holds names

// On a narrow screen, panels stack and shrink; nothing is scaled down to tiny type.
function fitted(spec, room) {
  const named = spec.concat.some((panel) => panel.layer.some((layer) => layer.encoding.y?.type === "nominal"));
  const beside = named ? Math.min(LABEL_ROOM, AXIS_ROOM / 2 + 6.5 * spec.usermeta.longestName) : AXIS_ROOM;
  const width = spec.concat[0].width;
  if (spec.columns * (width + beside) <= room * 1.25 || spec.usermeta.fixed) return spec;
  spec.columns = Math.max(1, Math.min(spec.columns, Math.floor(room / (200 + beside))));
  for (const panel of spec.concat) panel.width = Math.floor(room / spec.columns - beside);
  spec.config.axis.labelLimit = Math.min(spec.config.axis.labelLimit, LABEL_ROOM - 15);
  if (room < 560) spec.config.legend.columns = 2;
  return spec;
}

async function draw(figure) {
  const chart = figure.querySelector(".chart");
  const spec = fitted(JSON.parse(figure.querySelector("script").textContent), chart.clientWidth);
  chart.classList.toggle("fixed", Boolean(spec.usermeta.fixed));
  const { view } = await vegaEmbed(chart, spec, { renderer: "svg", actions: false });
  for (const input of figure.querySelectorAll("input")) {
    input.addEventListener("input", () => {
      const [value, text] = JSON.parse(input.dataset.options)[input.value];
      input.nextElementSibling.textContent = text;
      view.signal(input.name, value).runAsync();
    });
  }
  figure.classList.add("drawn");
}

(async () => {
  const waiting = [...document.querySelectorAll("figure")];
  const distance = (figure) => Math.abs(figure.getBoundingClientRect().top);
  while (waiting.length) {
    waiting.sort((a, b) => distance(a) - distance(b));
    await draw(waiting.shift()).catch(console.error);
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.classList.add("ready");
})();

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((part) => (part.open = true)));
