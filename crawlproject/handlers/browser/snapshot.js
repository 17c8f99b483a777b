// Take the page's HTML as it is shown.

let inertDocument = null;
let iconStyles = new Map();

// Open shadow trees stand in the place of their hosts' children, slots are filled, and virtual lists have all their rows.
function appendCopy(node, parent, swept, isMarking) {
  if (node.localName === "slot" && node.getRootNode() instanceof ShadowRoot) {
    for (const shown of node.assignedNodes({ flatten: true })) appendCopy(shown, parent, swept, isMarking);
    return;
  }
  const copy = parent.appendChild(parent.ownerDocument.importNode(node, false));
  if (iconStyles.has(node)) copy.setAttribute(SHARED.computedStyle, iconStyles.get(node));
  if (isMarking && node instanceof Element && node !== document.documentElement && node !== document.body) {
    isMarking = isShown(node) || (node.checkVisibility() && [...node.children].some(isShown));
    if (isMarking) copy.setAttribute(SHARED.numberMark, numbered.push(node) - 1);
    else copy.setAttribute(SHARED.unseenMark, "");
  }
  if (swept?.has(node)) for (const row of swept.get(node)) copy.append(row.cloneNode(true));
  else for (const child of (node.shadowRoot || node).childNodes) appendCopy(child, copy, swept, isMarking);
}

function copyOf(node, swept, isMarking) {
  const holder = (inertDocument ||= document.implementation.createHTMLDocument()).createDocumentFragment();
  appendCopy(node, holder, swept, isMarking);
  return holder.firstChild;
}

function htmlOf(maxLength, isMarking) {
  let root = document.documentElement;
  if (isMarking) numbered = [];
  iconStyles = isMarking ? new Map() : stylesOfIcons();
  const needsCopy = isMarking || iconStyles.size || virtualLists.length || shadowRoots.length;
  if (root && (needsCopy || [...root.querySelectorAll("*")].some((element) => element.shadowRoot))) {
    root = copyOf(root, sweptRows(), isMarking);
  }
  for (const element of root?.querySelectorAll("noscript") || []) element.remove();
  const html = "<!doctype html>" + (root?.outerHTML || "");
  return maxLength && html.length > maxLength ? null : html.toWellFormed();
}

// A page that has nothing more to try is frozen at once, which saves a call.
function snapshot(maxLength, mayPage, hasMoreToDo) {
  const views = possibleViews();
  const hasPager = mayPage && mayHavePager();
  const isLast = !hasMoreToDo && !hasPager && !Object.keys(views).length;
  const html = htmlOf(maxLength, false);
  if (isLast) freeze();
  return { url: location.href, html, views, hasPager, isLast };
}

function markedCopy(maxLength) {
  return { url: location.href, html: htmlOf(maxLength && 2 * maxLength, true), views: possibleViews() };
}

Object.assign(calls, { snapshot, markedCopy });
