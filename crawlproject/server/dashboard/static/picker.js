// The boxes of a preview. They write the Keep field and are ticked by what it holds, so the two cannot disagree.

const NOT = "not:";
const patternsOf = (box) => JSON.parse(box.dataset.patterns);
const parentOf = (box) => box.closest("ul").closest("li")?.querySelector(":scope > .line input");

const editionsOf = (box) => JSON.parse(box.closest("[data-editions]").dataset.editions);

export const linesOf = (field) => field.value.split("\n").map((line) => line.trim()).filter(Boolean);

export function showTicks(keep, holder) {
  const lines = new Set(linesOf(keep));
  const excepted = new Set();
  for (const box of holder.querySelectorAll("input")) {
    const [patterns, parent] = [patternsOf(box), parentOf(box)];
    // An exception wins, so nothing inside an unticked folder can be had.
    box.disabled = excepted.has(parent);
    if (box.disabled || lines.has(NOT + patterns[0])) excepted.add(box);
    box.checked = !excepted.has(box) && (parent?.checked || patterns.every((pattern) => lines.has(pattern)));
  }
}

// The lines that none of these boxes stands for.
export function linesBeside(keep, boxes) {
  const own = new Set([...boxes].flatMap(patternsOf).flatMap((pattern) => [pattern, NOT + pattern]));
  for (const pattern of boxes.length ? editionsOf(boxes[0]) : []) own.add(NOT + pattern);
  return linesOf(keep).filter((line) => !own.has(line));
}

function writeTick(keep, box) {
  const others = linesBeside(keep, box.closest("li").querySelectorAll("input"));
  const isLikeParent = box.checked === Boolean(parentOf(box)?.checked);
  const own = isLikeParent ? [] : patternsOf(box).map((pattern) => (box.checked ? pattern : NOT + pattern));
  const lines = [...others, ...own];
  // A folder's pattern would also bring in its other versions and languages.
  const isAskedFor = (edition) => lines.some((line) => line.endsWith("/*") && line !== edition && edition.startsWith(line.slice(0, -1)));
  keep.value = [...lines, ...editionsOf(box).filter(isAskedFor).map((edition) => NOT + edition)].join("\n");
}

// The form hears of a tick after this has, and so reads the new patterns.
export function watchBoxes(keep, holder) {
  holder.addEventListener("input", ({ target }) => writeTick(keep, target));
  holder.addEventListener("click", ({ target }) => {
    if (!target.matches("button.twisty")) return;
    const list = target.closest("li").querySelector("ul");
    list.hidden = !list.hidden;
    target.ariaExpanded = String(!list.hidden);
  });
}
