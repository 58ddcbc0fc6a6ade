package gclab.workloads.apps;

/**
 * Rhino compiles a script to classes and runs it. The script keeps a town of objects, arrays and
 * closures, and replaces its people through JSON and regular expressions.
 */
public final class Rhino extends Application {
    public static void main(String[] args) throws Exception {
        new Rhino().launch(args);
    }

    private static final int PEOPLE_PER_UNIT = 600;
    private static final String SCRIPT = """
            (function (population) {
              var seed = 1, town = [], byName = {};
              function roll(bound) { return (seed = seed * 16807 % 2147483647) % bound; }
              function Person(id, savings) {
                this.id = id;
                this.name = 'citizen-' + id.toString(36);
                this.home = {street: roll(500), number: roll(90)};
                this.friends = [];
                this.pay = function (amount) { return savings += amount; };
                town[id] = byName[this.name] = this;
              }
              Person.prototype.meet = function (other) {
                if (this.friends.push(other.name) > 3) this.friends.shift();
                var amount = roll(20);
                this.pay(-amount);
                other.pay(amount);
              };
              Person.prototype.move = function () {
                var form = JSON.parse(JSON.stringify({name: this.name, savings: this.pay(0)}));
                return new Person(parseInt(/-(\\w+)$/.exec(form.name)[1], 36), form.savings);
              };
              for (var id = 0; id < population; id++) new Person(id, 100);
              for (var day = 0; day < population; day++) {
                var person = town[roll(population)];
                person.meet(town[roll(population)]);
                if (day % 4 == 0) byName[person.friends[0]].move();
              }
              var total = 0, checksum = 0;
              town.forEach(function (person) {
                total += person.pay(0);
                checksum = (checksum * 31 + person.pay(0) + person.home.street) % 1000000007;
              });
              return total + ' ' + checksum;
            })""";

    @Override
    protected long run(int size) throws Exception {
        int population = size * PEOPLE_PER_UNIT;
        Class<?> contexts = Class.forName("org.mozilla.javascript.Context");
        Object context = call(contexts, "enter");
        try {
            String[] result = call(context, "evaluateString", call(context, "initStandardObjects"),
                    SCRIPT + "(" + population + ")", "town.js", 1, null).toString().split(" ");
            check(Long.parseLong(result[0]) == 100L * population, "money is lost");
            return Long.parseLong(result[1]);
        } finally {
            call(contexts, "exit");
        }
    }
}
