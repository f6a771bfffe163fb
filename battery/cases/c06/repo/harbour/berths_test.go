package harbour

import "testing"

func TestLongBoatSkipsShortPontoon(t *testing.T) {
	boat := Booking{Ref: "VX-20417", LengthCM: 1250, Nights: 2}
	pontoons := []*Pontoon{
		{Letter: 'A', MaxCM: 900, Berths: 10},
		{Letter: 'B', MaxCM: 1400, Berths: 6},
	}
	if !Assign(&boat, pontoons) || boat.Berth != "B-01" {
		t.Fatalf("got berth %q", boat.Berth)
	}
}

func TestFullHarbour(t *testing.T) {
	if Assign(&Booking{LengthCM: 700}, nil) {
		t.Fatal("assigned a berth that does not exist")
	}
}
