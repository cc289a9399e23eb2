/** Finds cycles in a map from each node to those it points at. Each is a path that ends where it began. */
export function cyclesIn(graph) {
  const cycles = [];
  const finished = new Set();
  function search(node, path) {
    if (finished.has(node)) return;
    if (path.includes(node)) {
      cycles.push([...path.slice(path.indexOf(node)), node]);
      return;
    }
    for (const next of new Set(graph.get(node))) search(next, [...path, node]);
    finished.add(node);
  }
  for (const node of graph.keys()) search(node, []);
  return cycles;
}
