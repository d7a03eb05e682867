/** The form factor to a level rectangle at some height, given by its bounds as seen from below. */
export function viewWithin([left, right], [near, far], height) {
  const corner = (a, b) => {
    const term = (p, q) => (p / Math.hypot(height, p)) * Math.atan(q / Math.hypot(height, p));
    return (term(a, b) + term(b, a)) / (2 * Math.PI);
  };
  return corner(right, far) - corner(left, far) - corner(right, near) + corner(left, near);
}
