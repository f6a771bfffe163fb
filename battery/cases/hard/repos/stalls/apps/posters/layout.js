export const layout = (film) => ({ title: film.title.toUpperCase(), size: film.premiere ? "A0" : "A2" });
