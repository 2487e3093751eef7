// The shape of the module that scripts/build-portal.ts writes, so that types check before a build.
export const embed: string;
export const frame: string;
export const portal: string;
export const offline: string;
