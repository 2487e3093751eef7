import { defineElement } from "../element/define-element.tsx";

defineElement();
