<script setup lang="ts">
import { computed } from 'vue';
import { instructionsDetail } from '../../../shared/compiler-cost';
import { isWrappedBuild, sharesLanes, wasBusy } from '../../../shared/manifest';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatQuantity,
  formatShare,
  formatSpread,
  plural,
} from '../../../shared/quantities';
import type { SessionSummary } from '../../../shared/results';
import { ABSENT } from '../../../shared/tables';
import { holdsThreads, timeParts } from '../../../shared/time-parts';
import { fileName } from '../../../shared/unit-names';

const props = defineProps<{ summary: SessionSummary }>();

const duration = (us: number | null): string => (us === null ? ABSENT : formatDuration(us));

interface Figure {
  label: string;
  value: string;
  detail: string;
  range?: string;
}

const figures = computed((): Figure[] => {
  const {
    wallUs,
    compileUs,
    cpuUs,
    elapsedUs,
    instructions,
    peak,
    jobSlots,
    linkCount,
    timedCount,
    manifest,
  } = props.summary;
  const { compiledCount: ok, fileCount: planned } = props.summary;
  const rest =
    props.summary.otherCount > 0
      ? plural(linkCount + props.summary.otherCount, 'more step')
      : linkCount > 0 && plural(linkCount, 'link');
  const files = ok === planned ? plural(ok, 'file') : `${formatCount(ok)} of ${plural(planned, 'file')}`;
  const covered = manifest.imported
    ? `${timedCount < manifest.units.ok ? `known for ${formatCount(timedCount)} of` : 'summed over'} ${plural(manifest.units.ok, 'unit')}`
    : `summed over ${files}${rest ? ` and ${rest}` : ''}`;
  const { spread } = props.summary;
  const hasThreads = holdsThreads(compileUs, wallUs);
  const ofRuns = (range?: [number, number] | null): string | undefined =>
    spread && range ? `${formatSpread(range)} in ${plural(spread.runs, 'run')}` : undefined;
  const cpuTime = (detail: string): Figure => ({
    label: 'CPU time',
    value: duration(cpuUs),
    detail,
    range: ofRuns(spread?.cpuUs),
  });
  return [
    wasBusy(manifest)
      ? cpuTime(covered)
      : {
          label: 'Compile time',
          value: duration(compileUs),
          detail: hasThreads ? covered.replace('summed over', 'all threads of') : covered,
          range: ofRuns(spread?.compileUs),
        },
    {
      label: 'Elapsed',
      value: duration(elapsedUs),
      range: ofRuns(spread?.elapsedUs),
      detail:
        elapsedUs === null
          ? 'not known'
          : sharesLanes(manifest)
            ? `shared with ${isWrappedBuild(manifest) ? 'the files not chosen' : 'the other side'}`
            : `on ${plural(jobSlots, 'job slot')}`,
    },
    ...(wasBusy(manifest) ? [] : [cpuTime(cpuUs === null ? 'not measured' : 'user and system')]),
    ...(instructions
      ? [
          {
            label: 'Instructions run',
            value: formatQuantity(instructions.count, 'large'),
            detail: instructionsDetail(instructions.files, props.summary.manifest.instructionSource),
          },
        ]
      : []),
    {
      label: 'Peak memory',
      value: peak ? formatBytes(peak.bytes) : ABSENT,
      detail: peak ? `in ${fileName(peak.file)}` : 'not measured',
    },
  ];
});

const parts = computed(() => {
  const all = props.summary.phases.length > 0 ? timeParts(props.summary) : [];
  const wholeUs = all.reduce((sum, { us }) => sum + us, 0);
  return all.map(({ part, label, us }) => ({
    label,
    us,
    colour: `var(--phase-${part})`,
    share: us / wholeUs,
  }));
});
</script>

<template>
  <section class="card headline" aria-label="Totals">
    <dl>
      <div v-for="{ label, value, detail, range } in figures" :key="label">
        <dt class="muted">{{ label }}</dt>
        <dd class="value number">{{ value }}</dd>
        <dd class="muted clip">{{ detail }}</dd>
        <dd v-if="range" class="muted clip number">{{ range }}</dd>
      </div>
    </dl>
    <template v-if="parts.length > 0">
      <div class="phases">
        <span
          v-for="{ label, share, colour } in parts"
          :key="label"
          :title="label"
          :style="{ flexGrow: share, background: colour }"
        />
      </div>
      <ul class="legend">
        <li v-for="{ label, us, share, colour } in parts" :key="label">
          <span class="swatch" :style="{ background: colour }" /> {{ label }}
          <strong class="number">{{ formatDuration(us) }}</strong> {{ formatShare(share) }}
        </li>
      </ul>
    </template>
  </section>
</template>

<style scoped>
.headline {
  display: grid;
  gap: 9px;
  padding: 14px 16px 13px;
}
dl {
  display: grid;
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  margin-bottom: 4px;
  font-size: 12px;
}
dl div + div {
  padding-left: 18px;
  border-left: 1px solid var(--border);
}
dt {
  font-weight: 550;
}
.value {
  font-size: 24px;
  font-weight: 650;
  letter-spacing: -0.02em;
  line-height: 1.3;
}
.phases {
  display: flex;
  gap: 2px;
  height: 10px;
  overflow: hidden;
  border-radius: 5px;
}
.legend strong {
  color: var(--text);
  font-weight: 600;
}
</style>
