// The opening picture and the claims are in the page already. This lets the reader move one and reach the other.
{
  const picture = document.getElementById("bagging");
  const part = (selector) => picture.querySelector(selector);
  if (picture) {
    const steps = JSON.parse(picture.dataset.steps);
    const slider = part("input");
    slider.disabled = false;
    slider.addEventListener("input", () => {
      const trees = slider.valueAsNumber;
      const [counts, tree, bag, readout] = steps[trees - 1];
      [...part(".rows").children].forEach((row, at) => {
        row.dataset.drawn = counts[at];
        row.setAttribute("r", 2 * Math.sqrt(counts[at] || 1));
      });
      [...part(".members").children].forEach((member, at) => {
        member.setAttribute("display", at < trees ? "inline" : "none");
        member.classList.toggle("latest", at === trees - 1);
      });
      part(".halves .newest").setAttribute("d", tree);
      part(".halves .bag").setAttribute("d", bag);
      part("output").textContent = trees;
      part(".readout").textContent = readout;
    });
  }

  const open = (hash) => document.getElementById(hash.slice(1))?.closest("details")?.toggleAttribute("open", true);
  addEventListener("click", (event) => open(event.target.closest?.("a")?.hash ?? ""));
  addEventListener("hashchange", () => open(location.hash));
  open(location.hash);
}
