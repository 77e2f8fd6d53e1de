import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { type Bridge, CHANNELS, type MenuCommand } from '../shared/bridge';

const bridge: Bridge = {
  call: (method, input) => ipcRenderer.invoke(CHANNELS.call, method, input),
  exportReport: (request) => ipcRenderer.invoke(CHANNELS.exportReport, request),
  desktop: {
    choosePaths: (kind) => ipcRenderer.invoke(CHANNELS.choosePaths, kind),
    pathOf: (file) => webUtils.getPathForFile(file as File),
    onMenuCommand(listener) {
      ipcRenderer.on(CHANNELS.menuCommand, (_event, command: MenuCommand) => listener(command));
    },
  },
};

contextBridge.exposeInMainWorld('passlight', bridge);
