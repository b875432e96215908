// What a reader could not read, as a list of faults. `smallest` is the least size of text, in pixels.
(smallest) => {
  const faults = [];
  const report = (element, what) => faults.push(`${element.closest("[id]")?.id}: ${what}: ${element.textContent.trim().slice(0, 40)}`);
  const width = document.documentElement.clientWidth;
  document.querySelectorAll("details").forEach((part) => (part.open = true));
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const element of document.querySelectorAll("header *, main *")) {
    const isLabel = element instanceof SVGTextElement;
    if (element instanceof SVGElement && !isLabel) continue;
    const box = element.getBoundingClientRect();
    if (!box.width) continue;
    const style = getComputedStyle(element);
    if (box.left < -0.5 || box.right > width + 0.5) report(element, "off the page");
    if (style.overflowX !== "visible" && element.scrollWidth > element.clientWidth + 1) report(element, "cut off");
    const hasText = [...element.childNodes].some((node) => node.data?.trim()) || isLabel;
    const scale = isLabel ? Math.hypot(element.getScreenCTM().a, element.getScreenCTM().b) : 1;
    // The indices of a formula are small by convention.
    if (hasText && !(style.mathDepth > 0) && parseFloat(style.fontSize) * scale < smallest) report(element, "too small");
    if (isLabel) {
      const panel = element.closest("svg").getBoundingClientRect();
      const beyond = Math.max(panel.left - box.left, box.right - panel.right, panel.top - box.top, box.bottom - panel.bottom);
      if (beyond > 2) report(element, "outside its panel");
    }
  }
  for (const axis of document.querySelectorAll(".ticks")) {
    const labels = [...axis.children].filter((label) => label.textContent && label.getBoundingClientRect().width);
    if (new Set(labels.map((label) => label.textContent)).size < labels.length) report(axis, "repeated ticks");
    const boxes = labels.filter((label) => !label.outerHTML.includes("rotate")).map((label) => label.getBoundingClientRect());
    const overlap = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left) + 0.5 && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 4;
    if (boxes.slice(1).some((box, at) => overlap(box, boxes[at]))) report(axis, "overlapping ticks");
  }
  return faults;
}
