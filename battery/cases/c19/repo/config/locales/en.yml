en:
  refusals:
    interaction: A pharmacist needs to check this against your other medicines.
    no_repeats_left: Please ask your surgery for a new prescription.
    review_hold: Review hold.
    too_early: You can order when you have a week's supply left.
