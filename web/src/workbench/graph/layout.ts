export const nodeSize = { width: 160, height: 46 };

export type Flow = "right" | "down";

export interface Linked {
  key: string;
  /** The keys of what it reads, which come before it. */
  from: string[];
}

export interface Layout {
  corners: Map<string, { x: number; y: number }>;
  edges: { from: string; to: string; path: string }[];
  width: number;
  height: number;
}

/** A node's place in its rank, or a lane that is kept free there for the edges that pass it. */
interface Slot {
  rank: number;
  breadth: number;
  middle: number;
  before: Slot[];
  after: Slot[];
}

const margin = 14;

function mean(numbers: number[]): number {
  return numbers.reduce((sum, n) => sum + n, 0) / numbers.length;
}

/** Each comes one after its furthest input, and an original just before its first reader. */
function ranksOf(nodes: Linked[]): Map<string, number> {
  const ranks = new Map<string, number>();
  for (const { key, from } of nodes) ranks.set(key, Math.max(-1, ...from.map((input) => ranks.get(input) ?? 0)) + 1);
  for (const { key, from } of nodes.toReversed()) {
    const readers = nodes.filter((other) => other.from.includes(key));
    if (readers.length > 0 && from.length <= readers.length) ranks.set(key, Math.min(...readers.map(({ key }) => ranks.get(key) ?? 1)) - 1);
  }
  return ranks;
}

/** Moves a rank's slots as near to their neighbours as they can be without overlapping. */
function settle(rank: Slot[], neighbours: (slot: Slot) => Slot[]): void {
  for (const slot of rank) if (neighbours(slot).length > 0) slot.middle = mean(neighbours(slot).map(({ middle }) => middle));
  rank.sort((a, b) => a.middle - b.middle);
  // Less the room that those before it take, no slot may lie before another. Those that would are moved as one group.
  const groups: { slot: Slot; offset: number }[][] = [];
  const shiftOf = (group: (typeof groups)[number]): number => mean(group.map(({ slot, offset }) => slot.middle - offset));
  let taken = 0;
  for (const slot of rank) {
    let group = [{ slot, offset: taken + slot.breadth / 2 }];
    taken += slot.breadth;
    while (groups.length > 0 && shiftOf(groups.at(-1) ?? []) > shiftOf(group)) group = [...(groups.pop() ?? []), ...group];
    groups.push(group);
  }
  for (const group of groups) {
    const shift = shiftOf(group);
    for (const { slot, offset } of group) slot.middle = shift + offset;
  }
}

/** Puts slots of successive ranks in line, in stretches as long as their neighbours allow. */
function straighten(line: Slot[], ranks: Slot[][]): void {
  let [stretch, least, most]: [Slot[], number, number] = [[], -Infinity, Infinity];
  const align = (): void => {
    const middle = Math.min(most, Math.max(least, stretch[0]?.middle ?? 0));
    for (const slot of stretch) slot.middle = middle;
  };
  for (const slot of line) {
    const rank = ranks[slot.rank] ?? [];
    const [previous, next] = [rank[rank.indexOf(slot) - 1], rank[rank.indexOf(slot) + 1]];
    const low = previous ? previous.middle + (previous.breadth + slot.breadth) / 2 : -Infinity;
    const high = next ? next.middle - (next.breadth + slot.breadth) / 2 : Infinity;
    if (low > most + 0.5 || high < least - 0.5) {
      align();
      [stretch, least, most] = [[], low, high];
    }
    [stretch, least, most] = [[...stretch, slot], Math.max(least, low), Math.min(most, high)];
  }
  align();
}

/** A slot, and those that follow it without a fork or a join. */
function lineFrom(slot: Slot): Slot[] {
  const [next, ...others] = new Set(slot.after);
  return next && others.length === 0 && new Set(next.before).size === 1 ? [slot, ...lineFrom(next)] : [slot];
}

/** Lays a graph out in ranks, so that no edge runs behind a node. */
export function layOut(nodes: Linked[], flow: Flow): Layout {
  const down = flow === "down";
  const [length, breadth, gap] = down ? [nodeSize.height, nodeSize.width, 40] : [nodeSize.width, nodeSize.height, 44];
  const rankOf = ranksOf(nodes);
  const ranks: Slot[][] = Array.from({ length: Math.max(0, ...rankOf.values()) + 1 }, () => []);
  const slots = new Map<string, Slot>();
  const slotAt = (key: string, rank = rankOf.get(key) ?? 0): Slot => {
    const known = slots.get(`${rank} ${key}`);
    const slot = known ?? { rank, breadth: (rank === rankOf.get(key) ? breadth : 4) + margin, middle: slots.size, before: [], after: [] };
    if (!known) ranks[rank]?.push(slot);
    slots.set(`${rank} ${key}`, slot);
    return slot;
  };
  const routes = nodes.flatMap(({ key: to, from: inputs }) => {
    const end = slotAt(to);
    return [...new Set(inputs)].map((from) => {
      const first = rankOf.get(from) ?? 0;
      const route = [...Array.from({ length: end.rank - first }, (_, i) => slotAt(from, first + i)), end];
      route.reduce((earlier, later) => {
        earlier.after.push(later);
        later.before.push(earlier);
        return later;
      });
      return { from, to, route };
    });
  });
  for (let sweep = 0; sweep < 3; sweep++) {
    for (const rank of ranks) settle(rank, ({ before }) => before);
    for (const rank of ranks.toReversed()) settle(rank, ({ after }) => after);
  }
  for (let sweep = 0; sweep < 4; sweep++) for (const rank of ranks) settle(rank, ({ before, after }) => [...before, ...after]);

  const all = ranks.flat();
  const lines = all.map(lineFrom).filter(([first], _, others) => !others.some((line) => line[1] === first));
  for (const line of [...lines, ...lines.toReversed(), ...lines]) straighten(line, ranks);

  const least = Math.min(...all.map((slot) => slot.middle - slot.breadth / 2)) - margin / 2;
  const across = (slot: Slot): number => Math.round(slot.middle - least);
  const along = (rank: number): number => margin + rank * (length + gap);
  const point = (a: number, b: number): { x: number; y: number } => (down ? { x: b, y: a } : { x: a, y: b });
  const text = (a: number, b: number): string => Object.values(point(a, b)).join(" ");
  const pathOf = (route: Slot[]): string => {
    const legs = route.slice(1).map((slot, i) => {
      const [end, was, now] = [along(slot.rank), across(route[i] ?? slot), across(slot)];
      return `${i ? "L" : "M"}${text(end - gap, was)}C${text(end - gap / 3, was)} ${text(end - gap, now)} ${text(end - 5, now)}L${text(end, now)}`;
    });
    return `${legs.join("")}m${text(-6, -4)}l${text(6, 4)}l${text(-6, 4)}`;
  };
  const far = point(along(ranks.length) - gap + margin, Math.max(0, ...all.map((slot) => across(slot) + slot.breadth / 2)) + margin / 2);
  return {
    corners: new Map(nodes.map(({ key }) => [key, point(along(slotAt(key).rank), across(slotAt(key)) - breadth / 2)])),
    edges: routes.map(({ from, to, route }) => ({ from, to, path: pathOf(route) })),
    width: far.x,
    height: far.y,
  };
}
