import type { EChartsOption, TreemapSeriesOption } from 'echarts';
import { formatBytes, formatDuration } from '../../shared/quantities';
import { CATEGORY_LABELS } from '../../shared/vocabulary';
import { tooltipContent, tooltipStyle } from './chart-style';
import type { FolderNode } from './folder-tree';
import { type Palette, textOn } from './palette';

/** `path` leads from the drawn folder to the node, by position. */
export interface TreemapItem {
  path: number[];
}

export const nodeAt = (root: FolderNode, path: readonly number[]): FolderNode | undefined =>
  path.reduce<FolderNode | undefined>((node, at) => node?.children[at], root);

export function treemapChart(
  root: FolderNode,
  weight: 'time' | 'memory',
  selected: number | null,
  palette: Palette,
): EChartsOption {
  const figure = ({ sum, most, file }: FolderNode): string =>
    weight === 'time' ? formatDuration(sum) : `${file ? '' : 'up to '}${formatBytes(most)}`;
  const itemOf = (
    node: FolderNode,
    path: number[],
  ): NonNullable<TreemapSeriesOption['data']>[number] & TreemapItem => {
    const { name, sum, file, children } = node;
    if (!file) {
      return {
        path,
        name: `${name}  ${figure(node)}`,
        value: sum,
        itemStyle: {
          borderColor: path.length % 2 === 1 ? palette.sunken : palette.border,
          borderWidth: 4,
          gapWidth: 2,
          borderRadius: 5,
        },
        children: children.map((child, at) => itemOf(child, [...path, at])),
      };
    }
    const marking =
      file.unit !== null && file.unit === selected ? { borderColor: palette.text, borderWidth: 3 } : {};
    return {
      path,
      name: `${name}\n${figure(node)}`,
      value: sum,
      itemStyle: { color: palette.categories[file.category], borderRadius: 3, ...marking },
      label: { color: textOn(palette, file.category) },
    };
  };
  const text = { fontSize: 12, formatter: ({ name }: { name: string }) => name };
  return {
    tooltip: {
      ...tooltipStyle(palette),
      formatter(point) {
        const { path } = ([point].flat()[0]?.data ?? {}) as Partial<TreemapItem>;
        const node = path && nodeAt(root, path);
        if (!node) return '';
        const hint = node.file
          ? `Most time in: ${CATEGORY_LABELS[node.file.category]}`
          : 'Click to open the folder';
        return tooltipContent(node.file?.path ?? node.name, [figure(node), hint]);
      },
    },
    series: [
      {
        type: 'treemap',
        ...{
          left: 0,
          top: 0,
          right: 0,
          bottom: 0,
          roam: false,
          nodeClick: false,
          breadcrumb: { show: false },
        },
        label: { ...text, lineHeight: 16, position: 'insideTopLeft', padding: 6 },
        upperLabel: {
          ...text,
          show: true,
          height: 24,
          color: palette.text,
          fontWeight: 600,
          padding: [0, 4],
        },
        emphasis: { disabled: true },
        levels: [{ upperLabel: { show: false }, itemStyle: { borderColor: palette.surface, gapWidth: 3 } }],
        data: root.children.map((child, at) => itemOf(child, [at])),
      },
    ],
  };
}
