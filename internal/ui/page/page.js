"use strict";
// All text from the run enters the page through textContent or a canvas, and so is never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  made.textContent = text ?? "";
  return made;
}

// Entries

const ENTRIES_AT_ONCE = 150, VARIANTS_OPEN = 3, HOSTS_NAMED = 8, LINES_OPEN = 40;
const lowerHosts = data.hosts.map((name) => name.toLowerCase());

function hostsElement(indexes) {
  const names = indexes.map((i) => data.hosts[i]);
  if (names.length <= HOSTS_NAMED) return element("p", "hosts", names.join(", "));
  const all = names.length === data.hosts.length;
  const summary = all ? `all ${plural(names.length, "host")}` : `${names.slice(0, HOSTS_NAMED).join(", ")} and ${names.length - HOSTS_NAMED} more`;
  return folded("hosts", summary, () => element("p", "", names.join(", ")));
}

// folded makes its content only once it is opened.
function folded(className, summary, content) {
  const details = element("details", className);
  details.append(element("summary", "", summary));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

function diffElement(diff) {
  const lines = diff.trimEnd().split("\n");
  const content = () => {
    const pre = element("pre", "diff");
    for (const line of lines) {
      const isHeading = /^(@@|--- |\+\+\+ )/.test(line);
      pre.append(element("span", isHeading ? "hunk" : { "+": "added", "-": "removed" }[line[0]] ?? "", line));
    }
    return pre;
  };
  return lines.length <= LINES_OPEN ? content() : folded("", `A diff of ${plural(lines.length, "line")}`, content);
}

function variantElement(entry) {
  const part = element("div", "variant");
  part.append(hostsElement(entry.hosts));
  if (entry.text) part.append(element("pre", "", entry.text));
  if (entry.diff) part.append(diffElement(entry.diff));
  return part;
}

// listInto adds elements a page at a time.
function listInto(list, items, make) {
  list.append(...items.slice(0, ENTRIES_AT_ONCE).map(make));
  if (items.length > ENTRIES_AT_ONCE) {
    const more = element("button", "", `Show more (${items.length - ENTRIES_AT_ONCE} left)`);
    more.addEventListener("click", () => { more.remove(); listInto(list, items.slice(ENTRIES_AT_ONCE), make); });
    list.append(more);
  }
  return list;
}

// One task may have gone another way on each host. The commonest ways are shown, and the rest folded.
function groupElement(variants) {
  const [first] = variants, box = element("article", `entry ${first.tone}`), head = element("div", "head");
  head.append(element("span", "title", first.title), element("span", "label", first.label), element("span", "place", first.place));
  variants.sort((a, b) => b.hosts.length - a.hosts.length || a.hosts[0] - b.hosts[0]);
  const open = variants.length > VARIANTS_OPEN ? 1 : VARIANTS_OPEN, rest = variants.slice(open);
  box.append(head, ...variants.slice(0, open).map(variantElement));
  if (rest.length) {
    const hosts = new Set(rest.flatMap((entry) => entry.hosts)).size;
    box.append(folded("", `${plural(rest.length, "more way")}, on ${plural(hosts, "host")}`, () => listInto(element("div", ""), rest, variantElement)));
  }
  return box;
}

function grouped(entries) {
  const groups = new Map();
  for (const entry of entries) {
    const key = [entry.title, entry.label, entry.place].join("\n");
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(entry);
  }
  return [...groups.values()];
}

function matches(entry, words) {
  entry.lower ??= [entry.title, entry.label, entry.place, entry.text, entry.diff].join("\n").toLowerCase();
  return words.every((word) => entry.lower.includes(word) || entry.hosts.some((i) => lowerHosts[i].includes(word)));
}

function showEntries(id, entries, words) {
  const found = grouped(entries.filter((entry) => matches(entry, words))), list = byId(id).querySelector(".entries");
  byId(id).querySelector(".count").textContent = words.length ? `${found.length} of ${grouped(entries).length}` : found.length;
  list.replaceChildren(...(found.length ? [] : [element("p", "none", "None.")]));
  listInto(list, found, groupElement);
}

// The timeline. Each host's spans are a flat list of task, start, length and tone, and only the rows in view are drawn.

const ROW = 18, NAMES = 150, MARGIN = 8, SPAN = 4;
const bars = byId("bars"), rowsBox = byId("rows");
const view = { rows: [], tasks: null, from: 0, to: data.elapsed || 1, dragFrom: null, dragTo: null };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const xOf = (time) => NAMES + (time - view.from) / (view.to - view.from) * (rowsBox.clientWidth - NAMES - MARGIN);
const timeOf = (x) => view.from + (x - NAMES) / (rowsBox.clientWidth - NAMES - MARGIN) * (view.to - view.from);

function duration(microseconds) {
  const seconds = microseconds / 1e6, short = (n) => Number(n.toPrecision(4));
  if (seconds < 1) return `${short(microseconds / 1e3)} ms`;
  return seconds < 120 ? `${short(seconds)} s` : `${Math.floor(seconds / 60)} min ${short(seconds % 60)} s`.replace(" 0 s", "");
}

function blank(canvas, height) {
  const scale = window.devicePixelRatio, width = rowsBox.clientWidth;
  [canvas.width, canvas.height] = [width * scale, height * scale];
  [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  [pen.font, pen.textBaseline] = ["12px system-ui, sans-serif", "middle"];
  return pen;
}

function drawAxis() {
  const pen = blank(byId("axis"), ROW), rough = (view.to - view.from) * 110 / (rowsBox.clientWidth - NAMES);
  const unit = rough > 6e7 ? 6e7 : 1, power = unit * 10 ** Math.floor(Math.log10(rough / unit));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  pen.fillStyle = colour("faint");
  for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
    pen.fillRect(xOf(time), 3, 1, ROW);
    pen.fillText(time ? duration(time) : "0", xOf(time) + 4, ROW / 2);
  }
}

function drawRow(pen, host, top, colours) {
  const spans = data.spans[host] ?? [], left = xOf(view.from), perTime = xOf(view.from + 1) - left;
  // Where spans share a pixel, the gravest tone is drawn last.
  colours.forEach((fill, tone) => {
    pen.fillStyle = fill;
    for (let i = 0; i < spans.length; i += SPAN) {
      const start = spans[i + 1], end = start + spans[i + 2];
      if (spans[i + 3] !== tone || end < view.from || start > view.to) continue;
      const x = Math.max(left + (start - view.from) * perTime, NAMES), width = left + (end - view.from) * perTime - x;
      pen.globalAlpha = view.tasks === null || view.tasks[spans[i]] ? 1 : 0.12;
      pen.fillRect(x, top + 3, Math.max(width > 4 ? width - 1 : width, tone ? 2 : 1), ROW - 6);
    }
  });
  pen.globalAlpha = 1;
}

function drawTimeline() {
  if (byId("timeline").hidden) return;
  const whole = view.rows.length * ROW, height = Math.min(whole, parseFloat(getComputedStyle(rowsBox).maxHeight) - 2);
  byId("spacer").style.height = `${whole - height}px`;
  const pen = blank(bars, height), colours = data.tones.map((tone) => colour(tone.name === "will" ? "changed" : tone.name));
  const first = Math.floor(rowsBox.scrollTop / ROW), text = colour("text");
  view.rows.slice(first, first + height / ROW + 2).forEach((host, i) => {
    const top = (first + i) * ROW - rowsBox.scrollTop;
    drawRow(pen, host, top, colours);
    pen.fillStyle = text;
    pen.fillText(data.hosts[host], MARGIN, top + ROW / 2, NAMES - 2 * MARGIN);
  });
  if (view.dragTo !== null) {
    pen.globalAlpha = 0.15;
    pen.fillRect(view.dragFrom, 0, view.dragTo - view.dragFrom, height);
  }
  drawAxis();
}

function describeAt(x, y) {
  const host = view.rows[Math.floor((y + rowsBox.scrollTop) / ROW)], spans = data.spans[host] ?? [];
  let nearest = -1;
  for (let i = 0; i < spans.length && x >= NAMES; i += SPAN) {
    const isUnder = xOf(spans[i + 1]) - 1 <= x && x <= xOf(spans[i + 1] + spans[i + 2]) + 2;
    if (isUnder && (nearest < 0 || spans[i + 3] >= spans[nearest + 3])) nearest = i;
  }
  if (nearest < 0) return x < NAMES ? data.hosts[host] : "";
  const task = data.tasks[spans[nearest]];
  return `${task.name}\n${data.hosts[host]}: ${data.tones[spans[nearest + 3]].label}, ${duration(spans[nearest + 2])}\n${task.place}`;
}

function zoom(from, to) {
  Object.assign(view, { from, to, dragFrom: null, dragTo: null });
  drawTimeline();
}

bars.addEventListener("mousemove", (event) => {
  if (view.dragFrom !== null) {
    view.dragTo = event.offsetX;
    drawTimeline();
  }
  const tip = byId("tip");
  tip.textContent = describeAt(event.offsetX, event.offsetY);
  tip.hidden = !tip.textContent;
  tip.style.left = `${Math.max(Math.min(event.clientX + 12, window.innerWidth - tip.offsetWidth - 20), 0)}px`;
  tip.style.top = `${event.clientY + 16}px`;
});
bars.addEventListener("mouseleave", () => { byId("tip").hidden = true; });
bars.addEventListener("mousedown", (event) => { view.dragFrom = event.offsetX; event.preventDefault(); });
bars.addEventListener("dblclick", () => zoom(0, data.elapsed || 1));
window.addEventListener("mouseup", () => {
  const ends = [view.dragFrom, view.dragTo ?? view.dragFrom].map((x) => timeOf(Math.max(x, NAMES))).sort((a, b) => a - b);
  if (xOf(ends[1]) - xOf(ends[0]) > 4) zoom(ends[0], Math.max(ends[1], ends[0] + 100));
  else zoom(view.from, view.to);
});
rowsBox.addEventListener("scroll", drawTimeline);
window.addEventListener("resize", drawTimeline);

// A word that is in a host's name picks rows, and any other picks tasks.
function searchTimeline(words) {
  const ofHosts = words.filter((word) => lowerHosts.some((name) => name.includes(word)));
  const ofTasks = words.filter((word) => !ofHosts.includes(word));
  view.rows = data.hosts.map((_, i) => i).filter((i) => ofHosts.every((word) => lowerHosts[i].includes(word)));
  view.tasks = ofTasks.length ? data.tasks.map((task) => ofTasks.every((word) => `${task.name} ${task.place}`.toLowerCase().includes(word))) : null;
  byId("timeline").querySelector(".count").textContent = plural(view.rows.length, "host");
  drawTimeline();
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  showEntries("failures", data.failures, words);
  showEntries("changes", data.changes, words);
  searchTimeline(words);
}

document.title = `${data.outcome} · ${data.subject}`;
byId("subject").textContent = data.subject;
byId("outcome").textContent = data.outcome;
byId("outcome").className = data.tone;
byId("figures").textContent = data.figures.join(" · ");
byId("notes").append(...data.notes.map((note) => element("p", "", note)));
byId("legend").append(...data.tones.map((tone) => element("b", tone.name, tone.label)), "Drag to zoom in, and double-click to zoom out.");
byId("failures").hidden = !data.failures.length;
byId("timeline").hidden = !data.tasks.length;
byId("search").addEventListener("input", search);
search();
