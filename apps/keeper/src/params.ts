/** Of a command or an event. */
export function paramsOf<Params>(message: string): Params {
  return (JSON.parse(message) as { params: Params }).params;
}
