// Note what style sheets draw in empty cells, which the HTML does not show. The parser reads ticks and crosses from it.

const ICON_PROPERTIES = (
  "content color background-color background-image mask-image font-family display visibility opacity transform " +
  "rotate width height border-top border-right border-bottom border-left"
).split(" ");
const MOST_ICON_CELLS = 5000;
const MOST_ICON_PARTS = 5;

// A table's cell, or a box after a label in one of several rows that are alike.
function mayBeIconCell(cell) {
  if (cell.childElementCount > 2 || cell.textContent.trim() || cell.closest("a,button,label,nav")) return false;
  if (cell.matches("td,[role$=cell]")) return true;
  const box = cell.parentElement;
  const rows = [box, box.parentElement].filter((row) => row?.textContent.trim());
  const isAlike = (row, other) => other?.childElementCount === row.childElementCount;
  const isRepeated = (row) => isAlike(row, row.nextElementSibling) || isAlike(row, row.previousElementSibling);
  return rows.length > 0 && (box.childElementCount >= 9 || rows.some(isRepeated) || isRepeated(rows.at(-1).parentElement));
}

function drawingOf(element) {
  const boxes = ["self", "before", "after"].map((name) => [
    name,
    getComputedStyle(element, name === "self" ? null : `::${name}`),
  ]);
  const [[, own], ...pseudos] = boxes;
  const drawn = pseudos.filter(([, style]) => style.content !== "none");
  const isHidden = own.display === "none" || own.visibility === "hidden" || own.opacity === "0";
  const hasShape = (own.backgroundImage + own.maskImage).includes("url(") || own.transform !== "none";
  if (!drawn.length && !hasShape && !isHidden) return "";
  const declared = (style) => ICON_PROPERTIES.map((name) => `${name}:${style.getPropertyValue(name).slice(0, 12000)}`);
  return [boxes[0], ...drawn].map(([name, style]) => `${name}{${declared(style).join(";")}}`).join("");
}

function stylesOfIcons() {
  const styles = new Map();
  const cells = everywhere("td,[role$=cell],div+div,div+div>div").filter(mayBeIconCell);
  for (const cell of cells.length > 1 ? cells.slice(0, MOST_ICON_CELLS) : []) {
    for (const part of [cell, ...cell.querySelectorAll(":not(svg *)")].slice(0, MOST_ICON_PARTS)) {
      const drawing = drawingOf(part);
      if (drawing) styles.set(part, drawing);
    }
  }
  return styles;
}
