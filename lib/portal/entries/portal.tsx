import { mount } from "../app/mount.ts";
import { Portal } from "../app/portal.tsx";

mount(<Portal url={new URL(".", location.href).href} />);
