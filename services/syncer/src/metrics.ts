export { createMetrics, type Metrics } from '@freshet/refresh';
