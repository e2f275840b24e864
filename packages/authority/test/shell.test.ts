import { expect, test } from "vitest";
import { authority, shell, verdict } from "./support.ts";

const ask = ["rm *", "git push*", "python3 *", "npm publish", "kubectl delete *"];
const judge = (command) =>
  ["guarded-auto", "full-auto"].map((approval) => verdict(shell(command), { approval, ask }).replace(/\[.*/, ""));
const listed = "ask safety.dangerous_shell_commands.ask";
const unclear = "ask runtime.approval";
const allowed = "allow runtime.approval";
/** One command a line. `⏎` stands for a newline inside one, and `§` for a dollar sign before a brace. */
const table = ({ raw }) =>
  raw[0]
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("§", "$"));

test.each([
  "echo `rm x`",
  ...table`
    rm
    ls && rm x
    ls || rm x
    ls; rm x &
    ls⏎rm x
    ls |& rm x
    cd app && python3 migrate.py
    echo $(rm x)
    echo "a $(echo "$(rm x)")"
    echo §{a:-$(rm x)}
    echo $(( $(rm x) + 1 ))
    a=$(rm x)
    export a=$(rm x)
    a=(1 $(rm x))
    diff <(rm x) y
    ls > "$(rm x)"
    cat <<EOF⏎$(rm x)⏎EOF
    (cd a; rm x)
    { rm x; } 2>&1
    ! rm x
    if [ -f x ]; then rm x; fi
    [[ -n $(rm x) ]]
    for f in *.o; do rm "$f"; done
    while read -r f; do rm -- "$f"; done <list
    case $a in b) rm x;; esac
    clean() { rm x; }; clean
    trap 'rm -f "$tmp"' EXIT
    A=1 rm x
    >log rm x
    /bin/rm x
    "$HOME/bin/rm" x
    \rm x
    "rm"   x
    r\⏎m x
    sh -c 'rm x'
    bash -euo pipefail -c 'ls | rm x'
    bash -lc "sh -c 'rm x'"
    bash <<EOF⏎rm x⏎EOF
    sh <<<'rm x'
    eval 'rm x'
    env -i -u A B=1 rm x
    env -S 'rm x'
    sudo -u root -- rm x
    command rm x
    exec rm x
    time rm x
    nohup nice -n 5 timeout -s KILL 10 rm x
    flock lock -c 'rm x'
    busybox rm x
    watch -n 1 rm x
    ls | xargs rm
    ls | xargs -0 -n 1 -I{} rm {}
    ls | xargs -I % sh -c 'rm %'
    find . -name '*.o' -exec rm {} +
    find . -exec ls {} \; -execdir rm {} \;
    uv run --with x python3 a.py
    git push
    git  push --force origin "$branch"
    git -C app -c a=b --no-pager push
    git --git-dir=.git push
    /usr/bin/git push
    npm --silent publish
    kubectl -n prod delete pod a
  `,
])("on the ask list: %j", (command) => {
  expect(judge(command)).toEqual([listed, listed]);
});

test.each(table`
  echo rm x
  echo 'ls && rm x' '$(rm x)' "\$(rm x)"
  ls # ; rm x
  cat <<'EOF' >clean.sh⏎rm x $(rm y)⏎EOF
  cat <<EOF⏎rm $x⏎EOF
  grep -rn "git push" . | head -5
  rmdir x
  git rm --cached x
  git stash push
  git log --grep push
  git -C push status
  git -C "$dir" status
  git commit -m "$(cat <<'EOF'⏎Don't rm x (yet)⏎EOF⏎)"
  git diff $(git merge-base main HEAD) -- "$file"
  git diff --name-only | xargs git add
  git show HEAD@{1} stash@{0}
  command -v rm
  which python3
  npm test -- --run 2>&1 | tail -n 20
  npm run "$script"
  npx vitest run $files
  CI=1 PATH=$PWD/bin:$PATH make -j"$(nproc)"
  export PATH=$HOME/bin:$PATH
  env | sort
  env CI=1 npm test
  timeout 60 npm test
  cd "$(git rev-parse --show-toplevel)" && ls *.{ts,js}
  for f in src/*.ts; do wc -l "$f"; done
  for ((i = 0; i < 3; i++)); do echo $((i * 2)); done
  [ -d a ] || mkdir -p a/{b,c}
  [[ $a =~ ^(b|c)$ ]] && echo "§{a%.*}" "§{list[@]}"
  find . -name rm -exec grep -l x {} +
  find . -type f -print0 | xargs -0 wc -l
  awk '{ print $1 }' a | sed 's/rm x//'
  node -e 'console.log("rm x")'
  bash scripts/test.sh "$a"
  bash -n build.sh
  bash --version
  sh -c 'echo "$1"' sh "$a"
  source .venv/bin/activate && pytest -q
  . "$HOME/.cargo/env"
  "$PWD/node_modules/.bin/tsc" -p .
  ~/bin/tool
  ./configure && make
  set -euo pipefail; trap - EXIT
`)("ordinary: %j", (command) => {
  expect(judge(command)).toEqual([allowed, allowed]);
});

test.each(table`
  $cmd x
  "$(which tool)" x
  $dir/tool x
  ./build-*/run-* x
  eval "$(tool init)"
  sh -c "$script"
  bash "$script"
  cat install.sh | sh
  source <(tool completion)
  sudo -i
  alias l=ls
  git -c alias.p=push p
  ls | xargs -I{} {} x
  echo 'unclosed
  if true; then
`)("cannot be analysed: %j", (command) => {
  expect(judge(command)).toEqual([unclear, allowed]);
});

test.each(table`
  git "$verb"
  git $options status
  echo push | xargs git
  npm $(cat verb)
`)("could turn out to be on the ask list: %j", (command) => {
  expect(judge(command)).toEqual([listed, allowed]);
});

test.each([
  ["long", `echo ${"a".repeat(100_000)}`],
  ["nested", `${"echo $(".repeat(3000)}ls${")".repeat(3000)}`],
  ["wrapped", `${"env ".repeat(30)}ls`],
])("a command that is too %s is denied", (_, command) => {
  expect(verdict(shell(command), { approval: "full-auto" })).toBe("deny limits.command");
});

test("a long flat command is judged to its end", () => {
  expect(judge(`${"ls a && ".repeat(10_000)}rm x`)).toEqual([listed, listed]);
});

test("the reason quotes the part that matched, on one line", () => {
  expect(authority({ ask }).decide(shell("ls && rm 'a\nb'")).reason).toContain('"rm a\\nb" matches "rm *"');
});
