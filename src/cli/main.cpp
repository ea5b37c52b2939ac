#include "cli/run.h"

int main(int argc, char** argv) { return static_cast<int>(mxviz::cli::run({argv + 1, argv + argc})); }
