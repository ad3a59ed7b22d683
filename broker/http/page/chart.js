// A chart of the last minutes.
import { element, show, svg } from "./dom.js";
import { duration, number, short } from "./format.js";

const height = 100;

// A round number whose half is whole.
function topOfScale(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return [1, 2, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= Math.max(peak, 2));
}

function shape({ values, tone }, span, top) {
  const start = span - values.length;
  const points = values.map((value, index) => `${start + index},${height * (1 - value / top)}`).join(" ");
  return svg(
    "g",
    { class: tone },
    svg("polygon", { points: `${start},${height} ${points} ${span - 1},${height}` }),
    svg("polyline", { points }),
  );
}

// Each series has a value a second, oldest first.
export function drawChart(id, series) {
  const span = Math.max(60, series[0].values.length);
  const top = topOfScale(Math.max(...series.flatMap((one) => one.values)));
  const rules = [0, height / 2, height].map((y) => svg("line", { x1: 0, x2: span - 1, y1: y, y2: y }));
  const frame = { viewBox: `0 0 ${span - 1} ${height}`, preserveAspectRatio: "none", "aria-hidden": true };
  const labels = (className, texts) =>
    element(
      "div",
      className,
      texts.map((text) => element("span", "", text)),
    );
  show(`${id}-chart`, [
    labels("scale", [top, top / 2, 0].map(short)),
    svg("svg", frame, ...rules, ...series.map((one) => shape(one, span, top))),
    labels("times", [`${duration(span * 1000)} ago`, "now"]),
  ]);
  show(
    `${id}-legend`,
    series.map(({ name, tone, values }) =>
      element("span", tone, element("b", "", number(values.at(-1) ?? 0)), ` ${name}`),
    ),
  );
}
