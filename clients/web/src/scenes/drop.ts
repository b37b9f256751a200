// Files that are dragged onto the page, or chosen in the browser's own dialog.

/** What a drop holds. A folder is only an entry, which is read later. */
export type Dropped = File | FileSystemDirectoryEntry;

const hasFiles = ({ dataTransfer }: DragEvent) => Boolean(dataTransfer?.types.includes('Files'));

/** The body has the class `dropping` while files are over the page. A script in the page's head keeps the browser from opening them. */
export function onDrop(take: (dropped: Dropped[]) => void): void {
  let over: EventTarget | null = null;
  const mark = (target: EventTarget | null) => document.body.classList.toggle('dropping', (over = target) !== null);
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
