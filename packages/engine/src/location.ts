/** Where this package's code is at run time. It is undefined in a CommonJS bundle. */
export const engineUrl: string | undefined = import.meta.url;
