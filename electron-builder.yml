appId: app.passlight.workbench
productName: Passlight
icon: resources/icon.png
directories:
  output: dist
files:
  - out
# Among `files`, electron-builder would leave out the .cc sources.
extraResources:
  - from: resources
    to: app/resources
# Compilers read the plugin and the sample, and WebAssembly its headers, and none of them can look into an archive.
asar: false
# DuckDB's binding uses Node-API, so one binary serves Node and Electron.
npmRebuild: false
linux:
  target: [tar.gz, AppImage]
  category: Development
  executableName: passlight
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
