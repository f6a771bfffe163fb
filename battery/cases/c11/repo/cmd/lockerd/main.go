package main

import (
	"encoding/json"
	"log"
	"net/http"
	"time"

	"example.com/app/locker"
)

func main() {
	store := &locker.Store{}
	http.HandleFunc("POST /deposits", func(w http.ResponseWriter, r *http.Request) {
		var d locker.Deposit
		if err := json.NewDecoder(r.Body).Decode(&d); err != nil || d.Validate() != nil {
			http.Error(w, "bad deposit", http.StatusBadRequest)
			return
		}
		d.DepositedAt = time.Now()
		store.Add(d)
		w.WriteHeader(http.StatusCreated)
	})
	http.HandleFunc("GET /returns", func(w http.ResponseWriter, r *http.Request) {
		json.NewEncoder(w).Encode(locker.Returns(store.All(), time.Now()))
	})
	log.Fatal(http.ListenAndServe(":8080", nil))
}
