"use strict";
// Every name reaches the page as a text node or an attribute's value, and never as markup.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { report, samples, frames: [firstFrame, lastFrame] } = data;
const agents = new Map(data.agents.map((agent) => [agent.id, unpack(agent)]));
const view = { frame: firstFrame, storey: 0, kind: null, problem: null, agent: null, centre: null, metresPerPixel: 1 };
const FAULT = "#ff7b72";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const number = (value) => value.toLocaleString("en");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const swatch = ({ name, colour }, more = "") => html("span", {}, html("i", { style: `background:${colour}` }), name + more);
const chip = (text, pressed, onclick) => html("button", { "aria-pressed": pressed, onclick }, text);
const listed = () => report.problems.filter((problem) => view.kind === null || problem.kind === view.kind);

/** The least of 1, 2 and 5 times a power of ten that is not below `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

// Agents

function unpack(agent) {
  const spread = (runs) => runs.flatMap(([start, value], n) => Array((runs[n + 1]?.[0] ?? samples.length) - start).fill(value));
  let x = 0, y = 0;
  const points = samples.map((_, n) => [(x += agent.moves[2 * n]) / 100, (y += agent.moves[2 * n + 1]) / 100]);
  return { ...agent, points, stateAt: spread(agent.states), storeyAt: spread(agent.storeys) };
}

const indexAt = (times, frame) => Math.max(times.findLastIndex((time) => time <= frame), 0);

/** Where it is on a frame, or null while it is absent. */
function placeOf(agent, frame) {
  const n = indexAt(samples, frame), next = agent.stateAt[n + 1] >= 0 ? n + 1 : n;
  if (agent.stateAt[n] < 0) return null;
  const share = next > n ? clamp((frame - samples[n]) / (samples[next] - samples[n]), 0, 1) : 0;
  const [x, y] = agent.points[n].map((from, axis) => from + share * (agent.points[next][axis] - from));
  return { x, y, storey: agent.storeyAt[n], state: agent.stateAt[n] };
}

function placeOfProblem({ at }) {
  return at && { x: at[0] - data.corner[0], y: at[1] - data.corner[1], storey: data.cuts.filter((cut) => cut < at[2]).length };
}

function trail(agent) {
  const here = (n) => agent.stateAt[n] >= 0 && agent.storeyAt[n] === view.storey;
  const drawn = (n) => agent.stateAt[n] >= 0 && (here(n) || here(n - 1));
  return agent.points.map(([x, y], n) => (drawn(n) ? `${here(n - 1) ? "L" : "M"}${x} ${y}` : "")).join("");
}

// The header and the list

function drawHeader() {
  const total = Object.values(report.counts).reduce((sum, count) => sum + count, 0), feet = report.feet;
  const figures = [
    ["Problems", number(total), total ? "bad" : "good"], ["Agents", number(report.agents)], ["Arrived", number(report.arrived)],
  ];
  if (feet?.slide_cm_s != null) figures.push(["Feet slide, mean", `${feet.slide_cm_s} cm/s`]);
  if (feet) figures.push(["Feet sink, 99th percentile", `${feet.sink_p99_cm} cm`]);
  $("figures").append(...figures.map(([name, value, tone]) => html("div", {}, html("dt", {}, name), html("dd", { class: tone ?? "" }, value))));
  $("span").textContent = `Quality report · frames ${firstFrame} to ${lastFrame} at ${+data.fps.toFixed(3)} fps${feet ? "" : " · paths only, no poses"}`;
  $("order").textContent = total ? (data.hasCamera ? "largest on camera first" : "largest first") : "";
  $("traced").textContent = agents.size < report.agents ? `of ${number(agents.size)} agents` : "";
  $("groups").append(...data.groups.map((group) => swatch(group)));
  $("heat").style.setProperty("--ramp", `linear-gradient(90deg, ${data.heat.map(([r, g, b, a]) => `rgba(${r},${g},${b},${a / 255})`)})`);
  $("heat").append(...[0, 0.25, 0.5, 0.75, 1].map((share) => html("span", {}, `${+(share ** 2 * data.densest).toPrecision(2)}`)));
}

/** Words between backticks are the shot's own keys. */
const worded = (message) => message.split(/`([\w-]+)`/).map((part, n) => (n % 2 ? html("code", {}, part) : part));

function problemRow(problem) {
  const size = problem.size === null ? "" : ` ${problem.size < 1 ? problem.size : Math.round(problem.size)}${problem.unit === "°" ? "" : " "}${problem.unit}`;
  const seen = problem.on_camera === null ? "" : problem.on_camera ? ` · ${Math.ceil(100 * problem.on_camera)}% of the picture` : " · off camera";
  const button = html("button", { "aria-pressed": problem === view.problem, onclick: () => choose(problem) },
    html("strong", {}, capital(problem.kind) + size), html("small", {}, `frame ${problem.frame}${seen}`), html("p", {}, ...worded(problem.message)));
  return html("li", {}, button);
}

function drawList() {
  const counts = Object.entries(report.counts), problems = listed();
  const filter = (kind) => () => { view.kind = kind; drawList(); drawMaps(); drawTimeline(); };
  $("kinds").replaceChildren(...(counts.length ? [chip("All", view.kind === null, filter(null))] : []),
    ...counts.map(([kind, count]) => chip(`${capital(kind)} ${number(count)}`, view.kind === kind, filter(kind))));
  $("problems").replaceChildren(...(problems.length ? problems.map(problemRow) : [html("li", { class: "good" }, "No problems were found.")]));
  const total = counts.reduce((sum, [kind, count]) => sum + (view.kind === null || kind === view.kind ? count : 0), 0);
  $("more").textContent = total > problems.length ? `These are the worst ${number(problems.length)} of ${number(total)}.` : "";
}

function choose(problem, agent = agents.get(problem.agent)) {
  Object.assign(view, { problem, agent, frame: problem?.frame ?? view.frame });
  const place = problem && placeOfProblem(problem), row = listed().indexOf(problem);
  if (place) {
    const metresPerPixel = Math.min(view.metresPerPixel, 40 / $("plan").clientWidth);
    const { x, y, width, height } = $("plan").viewBox.baseVal;
    const inSight = Math.abs(place.x - x - width / 2) < 0.45 * width && Math.abs(place.y + y + height / 2) < 0.45 * height;
    if (!inSight || metresPerPixel < view.metresPerPixel / 2) Object.assign(view, { centre: [place.x, place.y], metresPerPixel });
    view.storey = place.storey;
  }
  $("problems").querySelectorAll("button").forEach((button, n) => button.setAttribute("aria-pressed", n === row));
  $("problems").children[row]?.scrollIntoView({ block: "nearest" });
  drawMaps();
  drawTimeline();
}

// The plan and the density map. Their units are metres, with y up.

const picture = ({ url, size: [width, height] }, opacity = 1) => svg("image", { href: url, width, height, opacity });

function ground() {
  const { floor, walls } = data.storeys[view.storey];
  const outline = walls.map((value, n) => ["M", " ", "L", " "][n % 4] + value / 100).join("");
  const others = data.storeys.filter((_, n) => n !== view.storey).map((storey) => picture(storey.floor, 0.3));
  return [...others, picture(floor), svg("path", { class: "walls", d: outline })];
}

function drawMaps() {
  const upright = (layers) => svg("g", { transform: "scale(1 -1)" }, layers);
  const faults = listed().filter((problem) => placeOfProblem(problem)?.storey === view.storey).map((problem) => {
    const { x, y } = placeOfProblem(problem);
    return svg("circle", { class: "fault", cx: x, cy: y, onclick: () => choose(problem) }, [svg("title", {}, [problem.message])]);
  });
  const trails = [...agents.values()].map((agent) => svg("path", { class: "trail", stroke: data.groups[agent.group].colour, d: trail(agent) }));
  for (const agent of agents.values()) {
    agent.dot ??= svg("circle", { class: "person", fill: data.groups[agent.group].colour, onclick: () => choose(null, agent) },
      [svg("title", {}, [agent.name])]);
  }
  $("plan").replaceChildren(upright([
    ...ground(), svg("g", { class: view.agent ? "focused" : "" }, trails), svg("path", { id: "route", d: view.agent ? trail(view.agent) : "" }),
    ...faults, ...[...agents.values()].map((agent) => agent.dot), svg("circle", { id: "marker" }),
  ]));
  const layers = ground();
  layers.splice(-1, 0, picture(data.storeys[view.storey].density));
  $("density").replaceChildren(upright(layers));
  $("storeys").replaceChildren(...(data.storeys.length > 1 ? data.storeys : []).map(({ height }, storey) =>
    chip(`Floor at ${height} m`, storey === view.storey, () => { view.storey = storey; drawMaps(); showFrame(); })));
  aim();
}

function fit() {
  const [width, height] = data.size;
  view.centre = [width / 2, height / 2];
  view.metresPerPixel = 1.04 * Math.max(width / $("plan").clientWidth, height / $("plan").clientHeight);
}

/** Both maps show the same ground, each at the scale that fits it. */
function aim() {
  const pixel = view.metresPerPixel, [x, y] = view.centre, width = $("plan").clientWidth * pixel, height = $("plan").clientHeight * pixel;
  for (const map of [$("plan"), $("density")]) map.setAttribute("viewBox", `${x - width / 2} ${-y - height / 2} ${width} ${height}`);
  for (const [selector, metres, pixels] of [[".person", 0.22, 3], [".fault", 0.3, 6], ["#marker", 0.5, 12]]) {
    for (const circle of $("plan").querySelectorAll(selector)) circle.setAttribute("r", Math.max(metres, pixels * pixel));
  }
  const metres = roundUp(60 * pixel);
  $("scale").textContent = `${+metres.toPrecision(1)} m`;
  $("scale").style.width = `${metres / pixel}px`;
}

function navigate(map) {
  map.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    const scale = map.getScreenCTM().a;
    view.centre = [view.centre[0] - event.movementX / scale, view.centre[1] + event.movementY / scale];
    aim();
  });
  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    const factor = clamp(view.metresPerPixel * 1.2 ** Math.sign(event.deltaY), 0.003, Math.max(...data.size) / 100) / view.metresPerPixel;
    view.centre = [x + (view.centre[0] - x) * factor, -y + (view.centre[1] + y) * factor];
    view.metresPerPixel *= factor;
    aim();
  }, { passive: false });
}

// The timeline: problems, everyone's states, the chosen agent's states, and the frames.

const LEFT = 62, RIGHT = 14, STACK = [16, 118], STRIP = [126, 146];
const frameSpan = Math.max(lastFrame - firstFrame, 1);
const timeWidth = () => $("timeline").clientWidth - LEFT - RIGHT;
const across = (frame) => LEFT + timeWidth() * (frame - firstFrame) / frameSpan;
const label = (x, y, text, more = {}) => svg("text", { x, y, "text-anchor": "end", ...more }, [text]);

function stackedStates() {
  const totals = data.censuses.map((_, n) => data.counts.reduce((sum, counts) => sum + counts[n], 0)), most = Math.max(...totals, 1);
  const edge = (heights) => heights.map((height, n) => `${across(data.censuses[n])},${STACK[1] - (STACK[1] - STACK[0]) * height / most}`);
  let below = totals.map(() => 0);
  const bands = data.counts.map((counts, state) => {
    const above = below.map((height, n) => height + counts[n]), points = [...edge(above), ...edge(below).reverse()].join(" ");
    below = above;
    return svg("polygon", { points, fill: data.states[state].colour, opacity: 0.8 }, [svg("title", {}, [data.states[state].name])]);
  });
  return [...bands, label(LEFT - 8, STACK[0] + 12, number(most)), label(LEFT - 8, STACK[1], "0")];
}

function ownStates({ states }) {
  return states.flatMap(([start, state], n) => {
    if (state < 0) return [];
    const x = across(samples[start]), width = across(samples[states[n + 1]?.[0]] ?? lastFrame) - x, { name, colour } = data.states[state];
    const bar = svg("rect", { x, width: Math.max(width, 1), y: STRIP[0], height: STRIP[1] - STRIP[0], fill: colour }, [svg("title", {}, [name])]);
    return width > 7.5 * name.length + 10 ? [bar, label(x + 6, STRIP[1] - 6, name, { class: "state", "text-anchor": "start" })] : [bar];
  });
}

function drawTimeline() {
  const every = Math.max(roundUp(70 * frameSpan / timeWidth()), 1), ticks = [];
  for (let frame = Math.ceil(firstFrame / every) * every; frame <= lastFrame; frame += every) {
    ticks.push(label(across(frame), 163, `${frame}`, { "text-anchor": "middle" }));
  }
  const marks = listed().map((problem) => svg("rect", { x: across(problem.frame) - 1, y: 1, width: 2, height: 10, fill: FAULT }));
  const [first, last] = view.problem?.frames ?? [0, 0];
  $("timeline").replaceChildren(svg("g", {}, [
    ...stackedStates(), ...ticks, ...marks, label(LEFT - 8, 10, "problems"), label(LEFT - 8, STRIP[1] - 6, "agent"), label(LEFT - 14, 163, "frame"),
    svg("rect", { x: LEFT, width: timeWidth(), y: STRIP[0], height: STRIP[1] - STRIP[0], fill: "#101218" }),
    svg("g", { id: "own" }, view.agent ? ownStates(view.agent) : [label(LEFT + 6, STRIP[1] - 6, "Click a problem, or a person on the plan", { "text-anchor": "start" })]),
    svg("rect", { x: across(first), width: across(last) - across(first), y: STRIP[1] + 1, height: 4, fill: FAULT }),
    svg("line", { id: "playhead", y1: 0, y2: STRIP[1] + 5 }),
  ]));
  showFrame();
}

function showFrame() {
  const { frame, agent, problem } = view, census = indexAt(data.censuses, frame);
  const put = (circle, place) => fill(circle, place?.storey === view.storey ? { cx: place.x, cy: place.y, display: "inline" } : { display: "none" }, []);
  for (const each of agents.values()) put(each.dot, placeOf(each, frame));
  // A path is sampled, but a problem knows its own place exactly.
  const place = agent && placeOf(agent, frame), exact = problem?.frame === frame && placeOfProblem(problem);
  put($("marker"), exact || place);
  if (exact) put(agent.dot, exact);
  fill($("playhead"), { x1: across(frame), x2: across(frame) }, []);
  fill($("timeline"), { "aria-valuemin": firstFrame, "aria-valuemax": lastFrame, "aria-valuenow": frame }, []);
  $("frame").textContent = `Frame ${frame}`;
  $("chosen").textContent = agent ? `${agent.name} (agent ${agent.id}): ${place ? data.states[place.state].name : "absent"}` : "";
  $("states").replaceChildren(...data.states.flatMap((state, n) =>
    (data.counts[n].some(Boolean) ? [swatch(state, ` ${number(data.counts[n][census])}`)] : [])));
}

function goTo(frame) {
  view.frame = clamp(Math.round(frame), firstFrame, lastFrame);
  const storey = (view.agent && placeOf(view.agent, view.frame))?.storey ?? view.storey;
  if (storey !== view.storey) {
    view.storey = storey;
    drawMaps();
  }
  showFrame();
}

function scrub(event) {
  if (event.buttons) goTo(firstFrame + frameSpan * (event.clientX - $("timeline").getBoundingClientRect().left - LEFT) / timeWidth());
}

let player = null;

function togglePlaying() {
  const from = view.frame, start = performance.now();
  const advance = () => goTo(firstFrame + (from - firstFrame + (performance.now() - start) * data.fps / 1000) % frameSpan);
  player = player ? clearInterval(player) : setInterval(advance, 40);
  $("play").textContent = player ? "Pause" : "Play";
}

navigate($("plan"));
navigate($("density"));
fill($("timeline"), { onpointerdown: scrub, onpointermove: scrub, onkeydown: ({ key }) => goTo(view.frame + (key === "ArrowRight") - (key === "ArrowLeft")) }, []);
$("play").addEventListener("click", togglePlaying);
$("whole").addEventListener("click", () => { fit(); aim(); });
addEventListener("resize", () => { aim(); drawTimeline(); });
drawHeader();
drawList();
fit();
drawMaps();
drawTimeline();
fit(); // again, now that the legends have taken their room
aim();
