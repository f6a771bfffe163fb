set -e
echo __pycache__ > .gitignore
git init -q .
git add .
git commit -qm "Add discounts"
