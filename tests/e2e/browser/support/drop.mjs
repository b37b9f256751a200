// Drags real files and folders onto a page, as the desktop does.

/** Leaves the drag over the page, and resolves to a function that lets go. */
export async function dragOver(tab, paths) {
  const devtools = await tab.context().newCDPSession(tab);
  const send = (type) => devtools.send('Input.dispatchDragEvent', { type, x: 100, y: 100, data: { items: [], files: paths, dragOperationsMask: 1 } });
  for (const type of ['dragEnter', 'dragOver']) await send(type);
  return () => send('drop');
}

export async function drop(tab, ...paths) {
  await (await dragOver(tab, paths))();
}
