#include "analysis/diff/explain/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/explain/phrases.h"
#include "analysis/rewrite/rewrite.h"
#include "base/diag/mention.h"

namespace mxviz::diff {
namespace {

constexpr std::string_view kSwapped = "the two were swapped, or loaded under each other's names";

std::string cut_text(const OtherSlice::Cut& cut) {
  const std::string steps = cut.step == 1 ? "" : fmt::format(", in steps of {}", cut.step);
  return fmt::format("{} of every {} elements, from number {} on{}", cut.count.str(), cut.of.str(), cut.start.str(),
                     steps);
}

std::string view_text(const Shape& shape, const Ints& order) {
  return order.empty() ? shape.str() : fmt::format("{} with its axes in the order {}", shape.str(), to_text(order));
}

std::string dtype_text(MaybeDType dtype) { return std::string(name_of(dtype.value())); }

// One function for each cause.
class Writer {
 public:
  Writer(const Suspect& suspect, const Side& model, const Side& other)
      : suspect_(suspect),
        model_(model),
        other_(other),
        ours_(label_of(model, suspect.subjects.ours)),
        theirs_("the other model's " + label_of(other, suspect.subjects.theirs)) {}

  Worded run() {
    std::visit(*this, suspect_.cause);
    add_ruling();
    return {std::move(finding_), std::move(kind_)};
  }

  void operator()(const Unexplained& /*cause*/) {
    say("operator", fmt::format("{} is not the same as {}", ours_, theirs_));
  }

  void operator()(const OtherSettings& cause) {
    std::vector<Contrast> contrasts = contrasts_of(cause.settings);
    if (cause.results) contrasts.push_back({"output", cause.results->ours.str(), cause.results->theirs.str()});
    const auto is_about_the_end = [](const Setting& setting) {
      return setting.name == "ceil_mode" || setting.name == "output_padding";
    };
    const bool is_shape = cause.results && std::ranges::all_of(cause.settings, is_about_the_end);
    say_has(is_shape ? "shape" : "attribute", std::move(contrasts));
    if (!cause.is_folded_in_other) return;
    const Contrast& contrast = finding_.contrasts[0];
    say_both("attribute", fmt::format("has {} {}", contrast.subject, contrast.value),
             fmt::format("has it folded in with {}", contrast.other_value));
    finding_.help =
        fmt::format("give the ported layer the {} {}, and export it again", contrast.subject, contrast.value);
  }

  void operator()(const OtherAxes& cause) {
    const std::string ours = axes_text(cause.axes.ours);
    const std::string theirs = axes_text(cause.axes.theirs);
    const std::string_view verb = cause.of_channels ? "has its channels on" : "works along";
    say_both("attribute", fmt::format("{} {} of {}", verb, ours, cause.shape.str()),
             fmt::format("{} {}", verb, theirs));
    finding_.contrasts = {{cause.of_channels ? "its channels on" : "along", ours, theirs}};
  }

  void operator()(const OtherSlice& cause) {
    say_does("attribute", "takes", {"the elements", cut_text(cause.cuts.ours), cut_text(cause.cuts.theirs)});
  }

  void operator()(const OtherView& cause) {
    say_does("attribute", "sees its input as",
             {"its input seen as", view_text(cause.shapes.ours, cause.orders.ours),
              view_text(cause.shapes.theirs, cause.orders.theirs)});
  }

  void operator()(const OtherShape& cause) {
    say_does("shape", cause.is_read ? "reads" : "gives", {"shape", cause.shapes.ours.str(), cause.shapes.theirs.str()});
    if (!cause.sizes.empty()) finding_.message = fmt::format("where {}, {}", sizes_text(cause.sizes), finding_.message);
    for (Contrast& contrast : contrasts_of(cause.settings)) {
      finding_.message += fmt::format("; {} is {} against {}", contrast.subject, contrast.value, contrast.other_value);
      finding_.contrasts.push_back(std::move(contrast));
    }
  }

  void operator()(const OtherDtype& cause) {
    say_does("dtype", "gives", {"dtype", dtype_text(cause.dtypes.ours), dtype_text(cause.dtypes.theirs)});
  }

  void operator()(const OtherValues& cause) {
    const Diagnosis& diagnosis = cause.diagnosis;
    if (cause.kind == OtherValues::Kind::number) {
      return say_has("attribute",
                     {{"the constant", shortest_text(diagnosis.value), shortest_text(diagnosis.other_value)}});
    }
    const Contrast worst = {fmt::format("[{}]", fmt::join(diagnosis.worst, ", ")),
                            fmt::format("{:.7g}", diagnosis.value), fmt::format("{:.7g}", diagnosis.other_value)};
    if (cause.kind == OtherValues::Kind::weights) {
      say_of_weights(cause, worst);
    } else {
      kind_ = cause.kind == OtherValues::Kind::scale ? "scale" : "shift";
      say_both("weights", fmt::format("has {}{} {}", kind_, worst.subject, worst.value),
               fmt::format("has {}; {}", worst.other_value, extent_text(diagnosis)));
      finding_.contrasts = {{kind_ + worst.subject, worst.value, worst.other_value}};
    }
    if (cause.opposite != kNoNode) {
      finding_.message += fmt::format(", and those of {} by as much", label_of(model_, model_.origin(cause.opposite)));
    }
    if (cause.opposite != kNoNode || cause.copy_of.present()) finding_.help = kSwapped;
    if (cause.other_has_none) finding_.help = "the other model has no bias there";
    if (cause.has_steps_folded_in) note("the values are those with the scales and shifts that follow folded in");
  }

  void operator()(const OtherConstants& cause) {
    const auto& [ours, theirs] = cause.shapes;
    if (!cause.place) {
      say_has("weights", {{"weights of the shape", ours->str(), theirs->str()}});
      const bool is_transposed = ours->rank() > 1 && ours->with(0, (*ours)[1]).with(1, (*ours)[0]) == theirs;
      if (is_transposed) finding_.help = "the first two axes are transposed";
      return;
    }
    const auto text = [&](const std::optional<Shape>& shape) -> std::string {
      if (!shape) return "none";
      if (!cause.are_sizes) return "a constant of the shape " + shape->str();
      std::vector<std::string> sizes;
      for (const Dim& size : *shape) sizes.push_back(size.str());
      return fmt::format("[{}]", fmt::join(sizes, ", "));
    };
    say_has("weights", {{fmt::format("as input {}", *cause.place), text(ours), text(theirs)}});
  }

  void operator()(const OtherUseOfWeights& /*cause*/) {
    say_both("weights", "uses weights that are absent", "uses others, or uses them in another way");
  }

  void operator()(const OtherBody& cause) {
    if (cause.only_in_weights) return say_both("weights", "has weights in its subgraph", "has others there");
    say_both("operator", "has a subgraph", "has one that is not the same");
  }

  void operator()(const LoneBias& cause) {
    kind_ = "bias";
    say_both(cause.in_other ? "extra" : "missing", cause.in_other ? "has no bias" : "adds a bias",
             cause.in_other ? "adds one" : "has none");
    finding_.contrasts = {{"bias", cause.in_other ? "no" : "yes", cause.in_other ? "yes" : "no"}};
  }

  void operator()(const OtherSteps& cause) {
    const Contrast contrast = {"operator", formulas_of(model_, cause.steps.ours),
                               formulas_of(other_, cause.steps.theirs)};
    const auto where = [&](const Side& side, NodeId Both<NodeId>::* reader) -> std::string {
      if (!cause.readers) return "beside " + label_of(side, suspect_.subjects.*reader);
      return cause.at_output ? "at the output" : "before " + label_of(side, side.origin(*cause.readers.*reader));
    };
    if (cause.steps.theirs.empty()) {
      say("missing", fmt::format("{} computes {}, but the other model has no such step {}", ours_, contrast.value,
                                 where(other_, &Both<NodeId>::theirs)));
    } else if (cause.steps.ours.empty()) {
      say("extra", fmt::format("{} computes {}, but this one has no such step {}", theirs_, contrast.other_value,
                               where(model_, &Both<NodeId>::ours)));
    } else if (contrast.value == contrast.other_value) {
      say_both("operator", "computes " + contrast.value, "computes it in another form");
    } else {
      say_does("operator", "computes", contrast);
    }
    if (cause.are_casts) finding_.code = "dtype";
    note_unknown_step(model_, cause.steps.ours);
    note_unknown_step(other_, cause.steps.theirs);
    finding_.contrasts = {contrast};
    kind_ = contrast.value + contrast.other_value;
  }

  void operator()(const OtherWiring& cause) {
    say_does("wiring", cause.at_output ? "gives" : "reads",
             {"input", tensors_text(model_, cause.read.ours), tensors_text(other_, cause.read.theirs)});
  }

  void operator()(const OtherPrecision& cause) {
    say("dtype", fmt::format("the precision differs: from {} on, {} computes in floats of 16 bits",
                             label_on(cause.in_other), model_on(cause.in_other)));
    finding_.contrasts = {{"precision", cause.in_other ? "full" : "half", cause.in_other ? "half" : "full"}};
    finding_.help = "expect the results to differ from the third digit on; run both models to see whether that matters";
  }

  void operator()(const Quantised& cause) {
    say("dtype", fmt::format("{} is quantized from {} on, so its weights and scales were not compared there",
                             model_on(cause.in_other), label_on(cause.in_other)));
    finding_.contrasts = {{"quantized", cause.in_other ? "no" : "yes", cause.in_other ? "yes" : "no"}};
    finding_.help = "run both models on real data to see what the rounding costs";
  }

  void operator()(const EdgeCase& cause);

  void operator()(const OtherInput& cause) {
    const auto& [ours, theirs] = cause.facts;
    const bool is_dtype = cause.kind == OtherInput::Kind::dtype;
    const Contrast contrast = is_dtype ? Contrast{"dtype", dtype_text(ours.dtype), dtype_text(theirs.dtype)}
                                       : Contrast{"shape", ours.shape.str(), theirs.shape.str()};
    say_does(contrast.subject, "is", contrast);
    finding_.message.insert(0, "the input ");
    finding_.help = is_dtype ? "if the model is meant to take that type, say so with " + mention(option::dtypes)
                             : "compare at the size that was exported: give it with " + mention(option::shapes);
    if (cause.kind != OtherInput::Kind::fixed_size) return;
    finding_.code = "fixed-size";
    finding_.help = "the two are compared at that size only";
  }

  void operator()(const UnusedInput& /*cause*/) {
    say("unused-input", fmt::format("the other model has the input {}, which nothing reads", label_on(true)));
    finding_.help = "runtimes still ask for a value; feed it anything, or remove it from the graph's inputs";
  }

  void operator()(const LoneOutput& cause) {
    if (cause.in_other) {
      say("extra-output",
          fmt::format("the other model has the output '{}', which this one lacks", output_name(other_, cause.head)));
      finding_.help = "if it is wanted, make it an output here too, with " + mention(option::heads);
    } else {
      say("missing-output", fmt::format("the other model lacks the output '{}'", output_name(model_, cause.head)));
      finding_.help = "to compare only some outputs, name them with " + mention(option::heads);
    }
    finding_.contrasts = {
        {"outputs", std::to_string(model_.graph().heads.size()), std::to_string(other_.graph().heads.size())}};
  }

  void operator()(const OutputOrder& cause) {
    const auto [ours, theirs] = cause.heads;
    say("output-order", fmt::format("'{}' is output {}, but the other model has it as output {}, '{}'",
                                    output_name(model_, ours), ours, theirs, output_name(other_, theirs)));
    finding_.help = "fetch the outputs by name, not by position";
    finding_.contrasts = {{"position", std::to_string(ours), std::to_string(theirs)}};
  }

  void operator()(const RefusedSize& cause) {
    say("shape", fmt::format("where {}, {} runs and {} does not", sizes_text(cause.sizes), model_on(!cause.by_other),
                             model_on(cause.by_other)));
    note(cause.reason);
    finding_.help = "to compare the two at one size only, give it with " + mention(option::shapes);
  }

  void operator()(const LoneRequirement& cause) {
    say("restricted-size", fmt::format("{} runs only where {}, and {} may not need that", model_on(cause.of_other),
                                       requirement_text(cause.requirement), model_on(!cause.of_other)));
    finding_.help = "to compare the two at one size only, give it with " + mention(option::shapes);
  }

  void operator()(const SharedRequirement& cause) {
    constexpr size_t kLongest = 60;
    const std::string condition = requirement_text(cause.requirement);
    say("restricted-size", condition.size() <= kLongest || cause.refused.empty()
                               ? "both models run only where " + condition
                               : "both models refuse some sizes, such as where " + sizes_text(cause.refused));
    if (suspect_.subjects.ours != kNoNode) finding_.message += ", because of " + ours_;
    finding_.contrasts = {{"sizes", condition, condition}};
    finding_.severity = Severity::note;
  }

  void operator()(const InvalidFile& cause) {
    take_over(cause.fault, cause.is_other);
    finding_.message =
        fmt::format("{} is invalid: {}", cause.is_other ? "the other model" : "the model", cause.fault.message);
    if (cause.meant.present()) finding_.message += fmt::format("; '{}' was meant", other_.graph().name_of(cause.meant));
    const bool goes_by_operator = cause.fault.help.empty() && cause.is_other && !cause.fault.node_ids.empty();
    kind_ = goes_by_operator ? other_.given().graph[cause.fault.node_ids[0]].op : cause.fault.help;
  }

  void operator()(const Caveat& cause) {
    take_over(cause.finding, cause.of_other);
    if (cause.of_other) finding_.message.insert(0, "in the other model, ");
    kind_ = finding_.message;
  }

  void operator()(Remark cause) {
    if (cause == Remark::other_lacks_weights) {
      say("structure-only", "this model has weights, but the other lacks some, so only the structure was compared");
      finding_.help =
          "export it again with its weights, or ask for the structure alone with " + mention(option::no_params, "true");
      return;
    }
    finding_.severity = Severity::note;
    if (cause == Remark::structure_only) {
      say("structure-only", "some weights are absent, so the verdict covers structure only");
      finding_.help = "give the weights with " + mention(option::params);
    } else {
      say("one-translation",
          "mxviz wrote the ONNX file, and reads the MXNet model through the same translation, so a mistake in that "
          "translation would not show here");
      finding_.help = "for independent evidence, run the model in MXNet and the file in your runtime";
    }
  }

 private:
  static std::string output_name(const Side& side, size_t head) {
    return side.given().graph.name_of(side.given().graph.heads[head]);
  }
  static std::string_view model_on(bool other) { return other ? "the other model" : "this model"; }
  std::string label_on(bool other) const { return other ? label_of(other_, suspect_.subjects.theirs) : ours_; }

  void say(std::string code, std::string message) {
    finding_.code = std::move(code);
    finding_.message = std::move(message);
  }
  void say_both(std::string code, std::string_view ours, std::string_view theirs) {
    say(std::move(code), fmt::format("{} {}, but {} {}", ours_, ours, theirs_, theirs));
  }
  void say_does(std::string code, std::string_view verb, const Contrast& contrast) {
    say_both(std::move(code), fmt::format("{} {}", verb, contrast.value),
             fmt::format("{} {}", verb, contrast.other_value));
    finding_.contrasts = {contrast};
  }
  void say_has(std::string code, std::vector<Contrast> contrasts);
  void say_of_weights(const OtherValues& cause, const Contrast& worst);
  void note(std::string message) { finding_.notes.push_back({.message = std::move(message)}); }
  void note_unknown_step(const Side& side, const std::vector<NodeId>& steps);
  void take_over(const Finding& finding, bool of_other);
  void add_ruling();

  const Suspect& suspect_;
  const Side &model_, &other_;
  std::string ours_, theirs_;  // the subjects
  Difference finding_{{.severity = Severity::warning}};
  std::string kind_;
};

void Writer::operator()(const EdgeCase& cause) {
  using enum EdgeCase::Kind;
  const std::string& subject = cause.in_other ? theirs_ : ours_;
  const std::string& opposite = cause.in_other ? ours_ : theirs_;
  if (cause.kind == tiny_epsilon || cause.kind == epsilon_within_rounding) {
    say_has("edge-case", {{"epsilon", shortest_text(cause.epsilons.ours), shortest_text(cause.epsilons.theirs)}});
    finding_.help = cause.kind == tiny_epsilon ? "this shows only for input that is all but zero"
                                               : "with these weights, the effect is within rounding";
  } else if (cause.kind == indices) {
    say_has("edge-case",
            {{"its indices", cause.in_other ? "unchecked" : "clipped", cause.in_other ? "clipped" : "unchecked"}});
    finding_.help = "this shows only for an index that is negative or past the end, which ONNX wraps round or refuses";
  } else if (cause.kind == naive) {
    say("edge-case", fmt::format("{} is spelt out in steps that can overflow, but {} is not", subject, opposite));
    finding_.help = "this shows only for input beyond about ±88 (±11 in float16), as infinity or NaN";
  } else if (cause.kind == narrow_float) {
    say("edge-case", fmt::format("the result of {} is put in {}, but that of {} is not", subject,
                                 dtype_text(cause.dtype), opposite));
    finding_.help =
        cause.dtype == DType::float16 ? "values beyond ±65,504 become infinite there" : "it keeps fewer digits there";
  } else {
    say("edge-case",
        fmt::format("{} adds large numbers that cancel, and {} rounds them in another way", subject, opposite));
    finding_.help = "this shows in results that are small beside those numbers";
  }
  kind_ = finding_.help;
}

// "has strides [1, 1], but ... has [2, 2]". With several, the names are repeated.
void Writer::say_has(std::string code, std::vector<Contrast> contrasts) {
  std::vector<std::string> ours;
  std::vector<std::string> theirs;
  for (const Contrast& contrast : contrasts) {
    ours.push_back(contrast.subject + " " + contrast.value);
    theirs.push_back(contrasts.size() == 1 ? contrast.other_value : contrast.subject + " " + contrast.other_value);
    kind_ += contrast.subject;
  }
  say_both(std::move(code), fmt::format("has {}", fmt::join(ours, " and ")),
           fmt::format("has {}", fmt::join(theirs, " and ")));
  finding_.contrasts = std::move(contrasts);
}

void Writer::say_of_weights(const OtherValues& cause, const Contrast& worst) {
  const Diagnosis& diagnosis = cause.diagnosis;
  std::string name = constant_name(model_, cause.sources.ours);
  if (name.empty()) name = constant_name(other_, cause.sources.theirs);
  std::string pattern = pattern_text(diagnosis);
  if (cause.copy_of.present()) {
    const std::string holder = constant_name(model_, cause.copy_of);
    pattern =
        "replaced by " + (holder.empty() ? "those of " + label_of(model_, model_.origin(cause.copy_of.node)) : holder);
  }
  say("weights", fmt::format("the weights{} of {} {} in {}: {}; at {}, {} against {}", name.empty() ? "" : " " + name,
                             ours_, pattern.empty() ? "differ" : "are " + pattern, theirs_, extent_text(diagnosis),
                             worst.subject, worst.value, worst.other_value));
  finding_.contrasts = {{"weights" + worst.subject, worst.value, worst.other_value}};
  if (diagnosis.dims != diagnosis.other_dims) {
    finding_.contrasts.push_back({"shape", Shape(diagnosis.dims).str(), Shape(diagnosis.other_dims).str()});
  }
  kind_ = diagnosis.pattern == Diagnosis::Pattern::scaled ? "scaled" : pattern;
}

void Writer::note_unknown_step(const Side& side, const std::vector<NodeId>& steps) {
  const auto is_unknown = [&](NodeId step) { return !side.graph()[step].rule && !side.graph()[step].is_variable(); };
  const auto step = std::ranges::find_if(steps, is_unknown);
  if (step == steps.end()) return;
  const Node& node = side.graph()[*step];
  const auto* reason = node.op == kGapOp ? find_value<std::string>(node.attributes, "reason") : nullptr;
  note(fmt::format("{} cannot be compared: {}", label_of(side, side.origin(*step)),
                   reason ? *reason : "mxviz does not know what it computes"));
}

// Places are shown in the first model's file only.
void Writer::take_over(const Finding& finding, bool of_other) {
  finding_ = {{.severity = finding.severity, .code = finding.code, .message = finding.message, .help = finding.help}};
  finding_.notes = finding.notes;
  if (!of_other) finding_.place = finding.place;
}

void Writer::add_ruling() {
  using enum Ruling::Kind;
  const Ruling& ruling = suspect_.ruling;
  for (const Finding& fault : suspect_.breaks) note("the other model is invalid: " + fault.message);
  if (ruling.kind == error) finding_.severity = Severity::error;
  // Random input is not what a quantized model was calibrated for, so that figure would mislead.
  if (ruling.kind == error && ruling.deviation > 0 && !suspect_.as<Quantised>()) {
    const std::string where = ruling.sizes.empty() ? "" : ", where " + sizes_text(ruling.sizes);
    if (std::isfinite(ruling.deviation)) {
      note(fmt::format("on random input{}, the results differ by up to {:.3g}% of the largest", where,
                       100 * ruling.deviation));
    } else if (!where.empty()) {
      note(fmt::format("on random input{}, the results differ", where));
    }
  }
  if (!ruling.is_doubt()) return;
  finding_.code = kUnproven;
  if (suspect_.standing() == Standing::doubt || suspect_.as<Quantised>()) return;
  if (ruling.kind == agrees) {
    finding_.help = "on random input, the two agree, which is no proof";
  } else if (ruling.kind == may_be_undone) {
    finding_.help = "a difference close by may undo this one; run both models to be sure";
  } else {
    finding_.help = "mxviz has no rule that relates the two, and cannot run them; run both models to be sure";
  }
}

}  // namespace

Worded put_in_words(const Suspect& suspect, const Side& model, const Side& other) {
  Worded worded = Writer(suspect, model, other).run();
  Difference& finding = worded.finding;
  const Place place = finding.place;
  for (const NodeId id : suspect.nodes) model.given().graph.blame(finding, id);
  if (!place.pointer.empty() || place.excerpt) finding.place = place;
  for (const NodeId id : suspect.other_nodes) {
    const std::string& name = other.given().graph[id].name;
    finding.other_node_ids.push_back(id);
    if (std::ranges::count(finding.other_nodes, name) == 0) finding.other_nodes.push_back(name);
  }
  return worded;
}

}  // namespace mxviz::diff
