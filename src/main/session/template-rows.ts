import { templateFamily } from '../../shared/template-names';
import type { Timeline, Track } from './timeline-rows';
import type { UnitRows } from './unit-rows';

interface Template {
  name: string;
  family: string;
  count: number;
  self_us: number;
  total_us: number;
  family_us: number;
}

/** Sums every instantiation, since most are too short to be kept as spans. */
export function addTemplates(rows: UnitRows, timeline: Timeline, track: Track, selfUs: Float64Array): void {
  const templates = new Map<string, Template>();
  const open: { template: Template; depth: number }[] = [];
  for (let node = 0; node < track.event.length; node++) {
    const depth = track.depth[node]!;
    while (open.length > 0 && open.at(-1)!.depth >= depth) open.pop();
    if (timeline.labels[track.label[node]!]!.category !== 'template') continue;
    const name = timeline.detail(track.event[node]!);
    if (name === null) continue;

    let template = templates.get(name);
    if (!template) {
      template = { name, family: templateFamily(name), count: 0, self_us: 0, total_us: 0, family_us: 0 };
      templates.set(name, template);
    }
    const { family } = template;
    template.count++;
    template.self_us += selfUs[node]!;
    if (!open.some((outer) => outer.template === template)) template.total_us += track.coveredUs[node]!;
    if (!open.some((outer) => outer.template.family === family)) template.family_us += track.coveredUs[node]!;
    open.push({ template, depth });
  }
  for (const template of templates.values()) rows.add('templates', template);
}
