// A panel of bars for each workload. It has no background, so its colours suit both white and black.
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "bench/report.h"
#include "bench/summary.h"

namespace baton::bench {
namespace {

constexpr std::string_view ink = "#747d88";
constexpr int panel_width = 430;
constexpr int panel_columns = 2;
constexpr int label_width = 112;
constexpr double longest_bar = 225;
constexpr int bar_pitch = 21;
constexpr int heading_height = 30;
constexpr int panel_gap = 18;

struct Bar {
  std::string_view peer;
  std::string_view colour;
  Spread rate;
};

// The floors are no lock services, and stay in the table.
std::vector<Bar> bars_of(const Comparison& comparison, const std::vector<Peer>& peers) {
  std::vector<Bar> bars;
  for (const Series& series : comparison.series) {
    const Kind kind = std::ranges::find(peers, series.peer, &Peer::name)->kind;
    if (kind == Kind::floor) continue;
    const std::string_view baton_colour = series.peer == subject ? "#2f81f7" : "#8ab8f8";
    bars.push_back(
        {series.peer, kind == Kind::baton ? baton_colour : "#a9b1ba", summarise(comparison, series).rate});
  }
  return bars;
}

std::string draw_bar(const Bar& bar, int top, double scale) {
  const auto x_of = [&](double rate) { return label_width + rate * scale; };
  return fmt::format(R"svg(<g transform="translate(0 {})"{}>
<text x="{}" y="12" text-anchor="end">{}</text>
<rect x="{}" width="{:.1f}" height="15" rx="2" fill="{}"/>
<path d="M{:.1f} 7.5H{:.1f}" stroke="{}" stroke-width="1.5"/>
<text x="{:.1f}" y="12">{}</text>
</g>
)svg",
                     top, bar.peer == subject ? R"( font-weight="bold")" : "", label_width - 8, bar.peer,
                     label_width, std::max(bar.rate.median * scale, 1.0), bar.colour, x_of(bar.rate.min),
                     x_of(bar.rate.max), ink, x_of(bar.rate.max) + 6, rounded(bar.rate.median));
}

std::string draw_panel(const Workload& workload, const std::vector<Bar>& bars, int left, int top) {
  std::string svg = fmt::format(R"svg(<g transform="translate({} {})">
<text y="18"><tspan font-size="14" font-weight="bold">{}</tspan><tspan dx="8">{}</tspan></text>
)svg",
                                left, top, workload.description, workload.unit_name());
  double fastest = 1;
  for (const Bar& bar : bars) fastest = std::max(fastest, bar.rate.max);
  int bar_top = heading_height;
  for (const Bar& bar : bars) {
    svg += draw_bar(bar, bar_top, longest_bar / fastest);
    bar_top += bar_pitch;
  }
  return svg + "</g>\n";
}

}  // namespace

std::string as_svg(const Plan& plan, const Results& results) {
  std::string panels;
  int top = 0;
  int bottom = 0;
  int column = 0;
  for (const Comparison& comparison : results.comparisons) {
    const std::vector<Bar> bars = bars_of(comparison, results.peers);
    if (column == 0) top = bottom;
    panels += draw_panel(comparison.workload, bars, column * panel_width, top);
    bottom = std::max(bottom, top + heading_height + static_cast<int>(bars.size()) * bar_pitch + panel_gap);
    column = (column + 1) % panel_columns;
  }
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="-10 0 {0} {1}" role="img"
 font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{2}">
<title>Baton and other lock services, side by side</title>
{3}<text y="{4}" font-size="12">Longer is faster. Bars are medians of {5} × {6}, on {7} cores; lines span the rounds.</text>
</svg>
)svg",
      panel_columns * panel_width + 10, bottom + 20, ink, panels, bottom + 8, plan.rounds,
      format_duration(plan.span), std::thread::hardware_concurrency());
}

}  // namespace baton::bench
