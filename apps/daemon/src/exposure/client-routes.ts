export { followClients as noteClientRoutes } from './clients.ts';
