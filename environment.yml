# For building without root or Debian; see docs/installing.md.
name: mxviz
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - cli11
  - fmt
  - graphviz
  - gtest
  - libarchive
  - libboost-devel
  - libonnx
  - libprotobuf
  - nlohmann_json
