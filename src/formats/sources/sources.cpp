#include "formats/sources/sources.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/diag/limits.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "base/diag/usage.h"
#include "base/io/utf8.h"
#include "formats/sources/identify.h"
#include "formats/sources/shelf.h"
#include "formats/weights/weights.h"

namespace mxviz::sources {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_path(std::string code, std::string message, std::string help = {},
                              std::vector<Note> notes = {}) {
  throw Failure(
      Failure::Kind::unusable,
      Finding{
          .code = std::move(code), .message = std::move(message), .help = std::move(help), .notes = std::move(notes)});
}

fs::file_type type_at(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

std::vector<std::string> names_on(const Shelf& shelf) {
  std::vector<std::string> names;
  names.reserve(shelf.members.size());
  for (const io::Member& member : shelf.members) names.push_back(member.name);
  return names;
}

// `choice` is a path or a checkpoint prefix on the shelf; empty, it asks for the only model there.
const io::Member& choose_model(const Shelf& shelf, const std::string& choice) {
  constexpr size_t kMostListed = 20;
  const std::vector<const io::Member*> models = shelf.models();
  for (const io::Member& member : shelf.members) {
    if (!choice.empty() && (member.name == choice || member.name == choice + std::string(kSymbolSuffix))) return member;
  }
  if (models.size() == 1 && choice.empty()) return *models.front();
  if (models.empty()) {
    const bool is_pytorch = !shelf.ending_in("data.pkl").empty();
    refuse_path("no-model", fmt::format("'{}' holds no symbol or ONNX file", shelf.name),
                is_pytorch ? "it seems to be a PyTorch model; convert it with torch.onnx.export" : "",
                {{.message = shelf.members.empty() ? "it has no files" : "it has " + listed(names_on(shelf))}});
  }
  std::vector<std::string> paths;
  paths.reserve(models.size());
  for (const io::Member* model : models) paths.push_back(shelf.path_of(*model));
  refuse_path(choice.empty() ? "several-models" : "no-model",
              choice.empty() ? fmt::format("'{}' holds {} models", shelf.name, models.size())
                             : fmt::format("'{}' holds no '{}'", shelf.name, choice),
              "name one, as in: " + mention(option::path, paths.front()),
              {{.message = "it has " + listed(paths, kMostListed)}});
}

class Finder {
 public:
  explicit Finder(const Query& query) : query_(query) {}

  Sources find() && {
    const std::string& path = query_.path;
    const fs::file_type type = path == "-" ? fs::file_type::fifo : type_at(path);
    if (query_.model_bytes) {
      take_file(*query_.model_bytes);
    } else if (type == fs::file_type::directory) {
      take_from(Shelf::of_folder(path), "");
    } else if (type == fs::file_type::not_found) {
      take_absent(path);
    } else {
      take_file(io::open_input(path));
    }
    if (query_.params) sources_.weights = query_.params_bytes ? *query_.params_bytes : io::open_input(*query_.params);
    if (sources_.weights || !seeks_weights()) sources_.neighbours.reset();
    return std::move(sources_);
  }

 private:
  bool seeks_weights() const { return !query_.params && !query_.no_params; }

  void take_file(const io::Input& input) {
    if (weights::is_weights(input)) {
      sources_.weights = input;
    } else if (io::is_archive(input.text)) {
      take_archive(input, "");
    } else {
      const fs::path known_as = query_.model_bytes ? fs::path(input.name) : input.path;
      take_model(input, known_as.has_filename() ? known_as.filename() : "model");
      const bool is_checkpoint = input.path.string().ends_with(kSymbolSuffix);
      take_epoch(is_checkpoint && seeks_weights() ? Shelf::of_folder(input.path.parent_path()) : Shelf(),
                 sources_.stem);
      take_neighbours(input, input.path.filename());
    }
  }

  void take_neighbours(const io::Input& file, const std::string& model_name) {
    if (file.path.empty()) return;
    sources_.neighbours = {.model_name = model_name,
                           .list = [folder = file.path.parent_path()] { return Shelf::of_folder(folder); }};
  }

  // A checkpoint prefix, or a path that leads into an archive.
  void take_absent(const fs::path& path) {
    const std::string symbol = path.string() + std::string(kSymbolSuffix);
    if (type_at(symbol) == fs::file_type::regular) return take_file(io::open_input(symbol));
    for (fs::path above = path.parent_path(); above.has_relative_path(); above = above.parent_path()) {
      if (type_at(above) != fs::file_type::regular) continue;
      const io::Input archive = io::open_input(above);
      if (io::is_archive(archive.text)) return take_archive(archive, path.lexically_relative(above));
    }
    const std::vector<std::string> names = names_on(Shelf::of_folder(path.parent_path()));
    std::optional<std::string> nearest = nearest_name(path.filename().string(), names);
    if (!nearest) nearest = nearest_name(fs::path(symbol).filename().string(), names);
    refuse_path("unreadable", fmt::format("cannot read '{}': No such file or directory", path.string()),
                nearest ? did_you_mean(mention(option::path, (path.parent_path() / *nearest).string())) : "");
  }

  void take_archive(const io::Input& archive, const std::string& choice) {
    Shelf shelf = Shelf::of_archive(archive, seeks_weights());
    // SageMaker's built-in algorithms put a zip, such as model_algo-1, in the tar file.
    if (shelf.members.size() == 1 && shelf.models().empty()) {
      const io::Input inner = shelf.members.front().open();
      if (io::is_zip(inner.text)) shelf = Shelf::of_archive(inner, seeks_weights());
    }
    take_from(shelf, choice);
    if (shelf.members.size() == 1) take_neighbours(archive, shelf.members.front().name);  // a symbol, packed alone
  }

  void take_from(const Shelf& shelf, const std::string& choice) {
    const io::Member& model = choose_model(shelf, choice);
    if (model.name.ends_with(".json")) limits::enforce(model.size, limits::kSymbolBytes, "bytes of a symbol file");
    take_model(model.open(), fs::path(model.name).filename());
    if (is_onnx_file(*sources_.model)) return;
    sources_.neighbours = {.model_name = model.name, .list = [shelf] { return shelf; }};
    take_epoch(shelf, prefix_of(model.name));
    const std::vector<const io::Member*> all_weights = shelf.ending_in(".params");
    if (!sources_.weights && seeks_weights() && choice.empty() && all_weights.size() == 1)
      take_weights(*all_weights.front());
    for (const io::Member& member : shelf.members) {
      const fs::path path = member.name;
      if (path.parent_path() != fs::path(model.name).parent_path()) continue;
      const bool is_anothers = !choice.empty() && member.name.ends_with("-shapes.json") &&
                               member.name != prefix_of(model.name) + "-shapes.json";
      if (is_signature_name(path.filename().string()) && !is_anothers) return take_signature(member.open());
    }
  }

  void take_model(const io::Input& input, const fs::path& file_name) {
    sources_.model = io::as_utf8(input);
    refuse_if_foreign(*sources_.model, "a symbol or ONNX file");
    sources_.stem = prefix_of(file_name.string());
  }

  void take_epoch(const Shelf& shelf, const std::string& prefix) {
    if (!seeks_weights()) return;
    const auto epochs = shelf.epochs(prefix);
    if (!query_.epoch) {
      if (!epochs.empty()) take_weights(*epochs.rbegin()->second);
    } else if (const auto found = epochs.find(*query_.epoch); found != epochs.end()) {
      sources_.weights = found->second->open();
    } else {
      std::vector<int64_t> numbers;
      numbers.reserve(epochs.size());
      for (const auto& [number, _] : epochs) numbers.push_back(number);
      refuse_path("unreadable",
                  fmt::format("there is no '{}-{:04}.params' beside '{}'", prefix, *query_.epoch, sources_.model->name),
                  numbers.empty() ? fmt::format("name the weights with {} FILE", mention(option::params))
                                  : fmt::format("the epochs are {}; for the last: {}", fmt::join(numbers, ", "),
                                                mention(option::epoch, std::to_string(numbers.back()))));
    }
  }

  void take_weights(const io::Member& member) {
    sources_.weights = member.open();
    sources_.findings.push_back({.severity = Severity::note,
                                 .code = "found-weights",
                                 .message = fmt::format("using the weights in '{}'", sources_.weights->name)});
  }

  void take_signature(const io::Input& input) {
    try {
      sources_.signature = read_signature(io::as_utf8(input));
    } catch (const Fault& fault) {
      sources_.findings.push_back({.severity = Severity::warning,
                                   .code = fault.finding.code,
                                   .message = fmt::format("'{}' is not used, because {}", input.name, fault.what())});
    }
  }

  const Query& query_;
  Sources sources_;
};

}  // namespace

Sources find_sources(const Query& query) {
  const std::array asked = {query.params.has_value(), query.epoch.has_value(), query.no_params};
  if (std::ranges::count(asked, true) > 1) {
    refuse_usage(fmt::format("give only one of {}, {} and {}", mention(option::params), mention(option::epoch),
                             mention(option::no_params)));
  }
  if (query.path == "-" && query.params == "-") {
    refuse_usage(
        fmt::format("standard input cannot be both {} and {}", mention(option::path), mention(option::params)));
  }
  return Finder(query).find();
}

}  // namespace mxviz::sources
