#include "picture/render/cairo_files.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/auxv.h>

#include <filesystem>
#include <stdexcept>

#include "base/diag/finding.h"
#include "base/diag/printable.h"
#include "picture/layout/graphviz.h"
#include "picture/render/plugin/plugin.h"

namespace mxviz::render {
namespace {

// The folder of the program or the shared library that holds this code.
std::filesystem::path own_folder() {
  Dl_info own{};
  Dl_info program{};
  dladdr(reinterpret_cast<void*>(&own_folder), &own);
  dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program);  // NOLINT(performance-no-int-to-ptr)

  // For a program, dladdr gives only the name that it was started by.
  const bool is_program = own.dli_fbase == program.dli_fbase;
  return std::filesystem::canonical(is_program ? "/proc/self/exe" : own.dli_fname).parent_path();
}

// Paths are relative, so that an installation can be moved.
std::filesystem::path plugin_path() {
  const std::filesystem::path folder = own_folder();
  const std::filesystem::path plugin = MXVIZ_PLUGIN_PATH;
  for (const std::filesystem::path& place : {folder, folder / MXVIZ_LIBDIR_FROM_BINDIR}) {
    if (std::filesystem::exists(place / plugin)) return place / plugin;
  }
  return plugin.filename();  // a program that was copied out of its build folder has that in its RPATH
}

// It is never unloaded, as pango cannot be.
const CairoPlugin& load_plugin() {
  void* const library = dlopen(plugin_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const void* const plugin = dlsym(library, "mxviz_cairo_plugin");
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  return *static_cast<const CairoPlugin*>(plugin);
}

Finding drawing_error(std::string_view format, const std::runtime_error& error, std::string help) {
  return {.code = "graphviz",
          .message = fmt::format("cannot draw the {}: {}", format, printable(error.what())),
          .help = std::move(help)};
}

const CairoPlugin& plugin_for(std::string_view format) {
  try {
    static const CairoPlugin& plugin = load_plugin();
    return plugin;
  } catch (const std::runtime_error& error) {
    throw Failure(Failure::Kind::unusable,
                  drawing_error(format, error, "install all of mxviz, with cairo and pango; or write SVG"));
  }
}

template <class Draw>
std::string draw_file(std::string_view format, Draw draw) {
  const CairoPlugin& plugin = plugin_for(format);
  try {
    return draw(plugin);
  } catch (const std::runtime_error& error) {
    layout::fail_with_graphviz_warnings(drawing_error(format, error, "write SVG"));
  }
}

}  // namespace

std::string png_file(const Sheet& sheet, const Style& style, double scale) {
  return draw_file("PNG", [&](const CairoPlugin& plugin) { return plugin.png(sheet, style, scale); });
}

std::string pdf_file(std::span<const Sheet> sheets, const Style& style) {
  return draw_file("PDF", [&](const CairoPlugin& plugin) { return plugin.pdf(sheets, style); });
}

}  // namespace mxviz::render
