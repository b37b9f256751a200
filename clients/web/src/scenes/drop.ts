// Files that are dragged onto the page, or chosen in the browser's own dialog.

/** What a drop holds. A folder is only an entry, which is read later. */
export type Dropped = File | FileSystemDirectoryEntry;

const hasFiles = ({ dataTransfer }: DragEvent) => Boolean(dataTransfer?.types.includes('Files'));

/** The browser would leave the page for a file or a link that is dropped on it. Text can still be dragged into a field. */
export function ignoreDrops(): void {
  const ignore = (event: DragEvent) => (hasFiles(event) || !(event.target instanceof HTMLInputElement)) && event.preventDefault();
  addEventListener('dragover', ignore);
  addEventListener('drop', ignore);
}

/** The body has the class `dropping` while files are over the page. */
export function onDrop(take: (dropped: Dropped[]) => void): void {
  let over: EventTarget | null = null;
  const mark = (target: EventTarget | null) => document.body.classList.toggle('dropping', (over = target) !== null);
  ignoreDrops();
  addEventListener('dragenter', (event) => hasFiles(event) && mark(event.target));
  // A drag enters the next element before it leaves the last.
  addEventListener('dragleave', ({ target }) => target === over && mark(null));
  // No pointer moves during a drag. An element that is removed under one is never left.
  addEventListener('pointermove', () => over && mark(null));
  addEventListener('drop', (event) => {
    mark(null);
    if (!hasFiles(event)) return;
    take([...event.dataTransfer!.items].flatMap<Dropped>((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : (item.getAsFile() ?? []);
    }));
  });
}
