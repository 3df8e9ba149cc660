export async function buildPage(_dir: string): Promise<void> {}
