import { startDesktop } from './desktop/desktop';

startDesktop();
