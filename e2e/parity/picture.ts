/** An expression that gives a PNG's size and the colour at its centre, using the page's own decoder. */
export function describePicture(png: Uint8Array): string {
  return `(async () => {
    const bytes = Uint8Array.from(atob("${Buffer.from(png).toString('base64')}"), (char) => char.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const colour = canvas.getImageData(image.width / 2, image.height / 2, 1, 1).data.slice(0, 3);
    return image.width + 'x' + image.height + ' ' + colour;
  })()`;
}
