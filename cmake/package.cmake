# `cpack` in the build folder makes a Debian package.
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs samples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mxviz maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Reads MXNet symbol and weights files without MXNet, infers their shapes, draws them,
exports them to ONNX, and finds where an ONNX file differs from its MXNet model.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Boxes are sized for this font's widths. Libraries, the plug-in's too, are found by SHLIBDEPS.
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-liberation)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fonts-noto-cjk, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/triggers CONTENT "activate-noawait ldconfig\n")
include(CPack)
