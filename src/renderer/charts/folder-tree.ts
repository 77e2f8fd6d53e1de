import type { TreemapFile } from '../../shared/results';

export interface FolderNode {
  name: string;
  /** What its area follows. */
  sum: number;
  /** Peaks do not add up, so a folder is labelled with its largest. */
  most: number;
  file?: TreemapFile;
  children: FolderNode[];
}

/** A folder that holds only another folder is joined with it, so that no level is wasted. */
function joinChains(node: FolderNode): FolderNode {
  const children = node.children.map(joinChains);
  const [only] = children;
  return children.length === 1 && only && !only.file
    ? { ...only, name: [node.name, only.name].filter(Boolean).join('/') }
    : { ...node, children };
}

export function folderTree(files: readonly TreemapFile[]): FolderNode {
  const root: FolderNode = { name: '', sum: 0, most: 0, children: [] };
  for (const file of files) {
    // A file that is compiled twice is named with its output, which is no folder of its own.
    const [source = '', output] = file.path.split(' -> ');
    const folders = source.split('/').filter(Boolean);
    const name = [folders.pop(), output?.split('/').at(-2)].filter(Boolean).join(' → ');
    let node = root;
    const path = [root];
    for (const folder of folders) {
      let inner = node.children.find((child) => !child.file && child.name === folder);
      if (!inner) node.children.push((inner = { name: folder, sum: 0, most: 0, children: [] }));
      path.push((node = inner));
    }
    node.children.push({ name, sum: file.value, most: file.value, file, children: [] });
    for (const outer of path)
      Object.assign(outer, { sum: outer.sum + file.value, most: Math.max(outer.most, file.value) });
  }
  return joinChains(root);
}
