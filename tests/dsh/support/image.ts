/** A red square, as a part of a prompt. */
export const IMAGE = {
  type: "image",
  mediaType: "image/png",
  name: "red.png",
  data: "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR4nGM4YGBAEmIY1TCqYfhqAACs5yAQdgOnkgAAAABJRU5ErkJggg==",
};
