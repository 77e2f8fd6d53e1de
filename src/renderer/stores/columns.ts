import { defineStore } from 'pinia';
import { ref } from 'vue';

/** The counters that the user has picked as columns. They hold for every session, until the window closes. */
export const useColumns = defineStore('columns', () => ({ picked: ref<string[] | null>(null) }));
