// The boxes of a preview. They write the Keep field and are ticked by what it holds, so the two cannot disagree.

const NOT = "not:";
const patternsOf = (box) => JSON.parse(box.dataset.patterns);
const parentOf = (box) => box.closest("ul").closest("li")?.querySelector(":scope > .line input");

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
  return linesOf(keep).filter((line) => !own.has(line));
}

function writeTick(keep, box) {
  const others = linesBeside(keep, box.closest("li").querySelectorAll("input"));
  const isLikeParent = box.checked === Boolean(parentOf(box)?.checked);
  const own = isLikeParent ? [] : patternsOf(box).map((pattern) => (box.checked ? pattern : NOT + pattern));
  keep.value = [...others, ...own].join("\n");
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
