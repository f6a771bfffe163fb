const SITES = {
  quay: { name: "The Quay", prefix: "QY" },
  mill: { name: "Old Mill", prefix: "ML" },
  park: { name: "Parkside", prefix: "PK" },
};

export const site = (key) => SITES[key];
