// Makes a part of the page equal to a fresh copy, and touches only what differs. An element with an
// ID or a data-key is matched by that, and not by its position, so that it stays the same element.

const keyOf = (node) => node.id || node.dataset?.key;

function patchAttributes(node, fresh) {
  for (const name of node.getAttributeNames()) {
    // It is the reader who opens a <details>.
    if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value && name !== "open") node.setAttribute(name, value);
  }
}

// Children without a key are matched in order with those of the same kind.
function patchChildren(node, fresh) {
  const kindOf = (child) => `${child.nodeName} ${keyOf(child) ?? ""}`;
  const unused = Map.groupBy(node.childNodes, kindOf);
  const children = [...fresh.childNodes].map((freshChild) => {
    const child = unused.get(kindOf(freshChild))?.shift();
    if (child) patchNode(child, freshChild);
    return child ?? freshChild;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function patchNode(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
  } else if (!node.hasAttribute("data-final") && !node.isEqualNode(fresh)) {
    patchAttributes(node, fresh);
    patchChildren(node, fresh);
  }
}

// An element that moves loses the focus and the selection, so they are put back.
export function patch(node, fresh) {
  const focused = document.activeElement;
  const selection = getSelection();
  const endsOf = (s) => [s.anchorNode, s.anchorOffset, s.focusNode, s.focusOffset];
  const ends = selection.isCollapsed ? null : endsOf(selection);
  patchNode(node, fresh);
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });

  const exists = (end, offset) => end.isConnected && offset <= (end.length ?? end.childNodes.length);
  if (ends && exists(ends[0], ends[1]) && exists(ends[2], ends[3]) && endsOf(selection).some((end, i) => end !== ends[i])) {
    selection.setBaseAndExtent(...ends);
  }
}
