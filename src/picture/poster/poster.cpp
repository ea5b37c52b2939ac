#include "picture/poster/poster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/diag/mention.h"
#include "base/diag/phrases.h"
#include "picture/poster/model_sketches.h"
#include "picture/poster/moved_canvas.h"
#include "picture/poster/plan_painter.h"
#include "picture/views/block_labels.h"
#include "picture/views/finishing.h"

namespace mxviz::poster {
namespace {

// Diagrams are measured with their smallest text at this size, and are then enlarged or shrunk as a whole.
constexpr double kMeasuredFont = 8;
constexpr double kMostEnlarged = 1.65;  // times the least font of the paper
constexpr size_t kMostOutlineBoxes = 60;
constexpr size_t kMostParagraphLines = 40;

constexpr std::string_view kShapesNote = "→ gives a shape where it changes.";
constexpr std::string_view kInsetsNote = "Letters mark where each inset occurs.";
constexpr std::string_view kBackgroundNote = "Minor steps are left out.";

Style measuring_style(Style style) {
  style.font_size *= kMeasuredFont / layout::font_of(TextLine::Role::note, style).size;
  return style;
}

// Lines of text above or below the diagrams, in the points of the paper.
struct Paragraph {
  std::string_view kind;  // its class in SVG
  std::vector<std::string> lines;
  render::Font font;
  Colour colour;
  Remark remark;  // for its badge

  double indent() const { return remark.badge.empty() ? 0 : 2.2 * font.size; }
  double height() const { return static_cast<double>(lines.size()) * font.line_height() + 0.4 * font.size; }
};

// A paper, with its title and remarks at the top and its caption at the bottom.
class Poster {
 public:
  Poster(const Request& request, const Style& style)
      : request_(request),
        paper_(request.paper),
        style_(style),
        // Text grows with a page that is larger than a slide.
        unit_(paper_.least_font() * std::max(1.0, std::sqrt(paper_.size.width * paper_.size.height / (960 * 540)))) {}

  void add_title(const std::string& title) {
    if (!title.empty()) head_.push_back(paragraph("title", {.text = title}, {2.3 * unit_, style_.font_width, true}));
  }

  void add_remark(const Remark& remark) { head_.push_back(paragraph("remark", remark, text_font())); }

  void set_caption(const std::string& text) {
    caption_ = paragraph("caption", {.text = text}, text_font());
    caption_.colour = style_.soft_text;
  }

  // Throws Failure if nothing fits.
  Plan plan(const Sketches& sketches) const {
    const Rect area = body();
    const Room room{.size = {area.width / least_scale(), area.height / least_scale()},
                    .largest_scale = kMostEnlarged * unit_ / paper_.least_font()};
    std::optional<Plan> best = best_plan(sketches, room, style_);
    if (!best) refuse();
    return std::move(*best);
  }

  Picture picture(const Plan& plan) const {
    return render_painting({paper_.size, [&](render::Canvas& canvas) { paint(canvas, plan); }}, style_,
                           request_.format);
  }

 private:
  double least_scale() const { return paper_.least_font() / kMeasuredFont; }
  double text_width() const { return paper_.size.width - 2 * paper_.margin(); }
  render::Font text_font() const { return {1.3 * unit_, style_.font_width}; }

  Paragraph paragraph(std::string_view kind, const Remark& remark, const render::Font& font) const {
    Paragraph result{.kind = kind, .font = font, .colour = style_.text, .remark = remark};
    result.lines = layout::wrapped(remark.text, font, text_width() - result.indent(), kMostParagraphLines);
    return result;
  }

  // What the text leaves of the paper.
  Rect body() const {
    const double gap = 2 * unit_;
    double top = paper_.margin();
    for (const Paragraph& text : head_) top += text.height();
    if (!head_.empty()) top += gap;
    const double bottom = paper_.size.height - paper_.margin() - caption_.height() - gap;
    return {paper_.margin(), top, text_width(), bottom - top};
  }

  [[noreturn]] void refuse() const {
    const std::string message =
        fmt::format("the figure does not fit a page of {} by {} points with text of {} points or more",
                    paper_.size.width, paper_.size.height, paper_.least_font());
    const std::string help = fmt::format("give {} a larger size or leave it out, or draw a part of the model with {}",
                                         mention(option::page), mention(option::heads));
    throw Failure(Failure::Kind::unusable, Finding{.code = "picture-size", .message = message, .help = help});
  }

  void paint(render::Canvas& canvas, const Plan& plan) const {
    const double scale = plan.scale * least_scale();
    const Point centre = body().centre();
    MovedCanvas moved(canvas, {centre.x - scale * plan.size.width / 2, centre.y - scale * plan.size.height / 2}, scale);
    paint_plan(moved, plan, style_);

    double top = paper_.margin();
    for (const Paragraph& text : head_) {
      paint_paragraph(canvas, text, top);
      top += text.height();
    }
    paint_paragraph(canvas, caption_, paper_.size.height - paper_.margin() - caption_.height() + 0.4 * unit_);
  }

  void paint_paragraph(render::Canvas& canvas, const Paragraph& text, double top) const {
    canvas.begin_figure(text.kind, {});
    if (!text.remark.badge.empty()) {
      Style style = style_;
      style.font_size = text.font.size;
      const Point centre{paper_.margin() + 0.9 * text.font.size, top + text.font.line_height() / 2};
      render::FigurePainter(canvas, style).badge(centre, text.remark.badge, text.remark.mark);
    }
    for (const std::string& line : text.lines) {
      const Point baseline{paper_.margin() + text.indent(), top + text.font.ascent()};
      canvas.text(baseline, render::Align::left, line, text.font, text.colour);
      top += text.font.line_height();
    }
    canvas.end_figure();
  }

  const Request& request_;
  const Paper& paper_;
  const Style& style_;
  double unit_;  // the size that all text outside the diagrams is in proportion to
  std::vector<Paragraph> head_;
  Paragraph caption_;
};

// "resnet: 25.6M parameters, 4.1G multiply-adds, 175 operators."
std::string totals_sentence(const Totals& totals, const Graph& graph) {
  std::vector<std::string> phrases;
  if (totals.parameters > 1) phrases.push_back(views::rounded_count(*totals.parameters) + " parameters");
  if (totals.macs > 1) phrases.push_back(views::rounded_count(*totals.macs) + " multiply-adds");
  phrases.push_back(counted(views::operator_count(graph), "operator"));
  return fmt::format("{}: {}.", totals.name, fmt::join(phrases, ", "));
}

// The caption explains only what the plan has.
std::string notes_on(const Plan& plan) {
  const auto hides_background = [](const PlacedSketch& placed) { return placed.sketch->hides_background; };
  std::string notes(kShapesNote);
  if (!plan.insets.empty()) notes.append(" ").append(kInsetsNote);
  if (hides_background(plan.outline) || std::ranges::any_of(plan.insets, hides_background)) {
    notes.append(" ").append(kBackgroundNote);
  }
  return notes;
}

}  // namespace

Picture model_poster(const Analysis& analysis, const views::ModelView& view, const Totals& totals,
                     const Request& request) {
  const Style style = measuring_style(request.style);
  const Sketches sketches = model_sketches(analysis, view, style, kMostOutlineBoxes);
  std::string sentence = totals_sentence(totals, analysis.graph);
  Scene remarked;
  views::remark_on_hidden(remarked, view.finishing.hidden);
  for (const Remark& remark : remarked.remarks) sentence += fmt::format(" {}.", remark.text);

  // The plan leaves room for the longest caption.
  Poster poster(request, style);
  poster.add_title(request.title);
  poster.set_caption(fmt::format("{} {} {} {}", sentence, kShapesNote, kInsetsNote, kBackgroundNote));
  const Plan plan = poster.plan(sketches);
  poster.set_caption(fmt::format("{} {}", sentence, notes_on(plan)));
  return poster.picture(plan);
}

Picture pair_poster(const ModelPair& pair, const views::SideBySideView& view, const Request& request) {
  const Style style = measuring_style(request.style);
  const Sketches sketches = pair_sketches(pair, view, style);
  const Scene& scene = sketches.outlines.front().chart.scene;

  Poster poster(request, style);
  poster.add_title(request.title.empty() ? scene.title : request.title);
  for (const Remark& remark : scene.remarks) poster.add_remark(remark);

  std::string caption;
  for (const Panel& panel : scene.panels) caption += fmt::format("{}: {}. ", panel.title, panel.detail);
  poster.set_caption(caption.append(kShapesNote));
  return poster.picture(poster.plan(sketches));
}

}  // namespace mxviz::poster
