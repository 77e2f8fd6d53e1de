import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './styles/theme.css';
import './styles/base.css';
import { createPinia } from 'pinia';
import { createApp } from 'vue';
import { messageOf } from '../shared/errors';
import App from './App.vue';
import { useNotices } from './stores/notices';

const app = createApp(App).use(createPinia());
// Whatever an event handler lets through, such as a refusal from the workbench, reaches the user.
app.config.errorHandler = (error) => useNotices().show('error', messageOf(error));
// Canvases draw with whatever font is ready, and are not redrawn when another arrives.
await document.fonts.load('12px "Inter Variable"');
app.mount('#app');
