package gclab.workloads.apps;

/**
 * JRuby runs a script that keeps a library of books, with an index of hashes and arrays, and lends
 * and revises them through blocks, strings and regular expressions.
 */
public final class JRuby extends Application {
    public static void main(String[] args) throws Exception {
        System.setProperty("jruby.native.enabled", "false");
        System.setProperty("jruby.cli.rubygems.enable", "false");
        new JRuby().launch(args);
    }

    private static final int BOOKS_PER_UNIT = 1000;
    private static final String SCRIPT = """
            Book = Struct.new(:number, :title, :copies, :tags)

            class Library
              def initialize(count)
                @seed = 1
                @index = Hash.new { |index, tag| index[tag] = [] }
                @books = Array.new(count) { |number| shelve(number, "volume #{number}", 10) }
                @books.each { |book| book.tags.each { |tag| @index[tag] << book.number } }
              end

              def roll(bound)
                (@seed = @seed * 16807 % 2147483647) % bound
              end

              def shelve(number, title, copies)
                Book.new(number, title, copies, Array.new(3) { "tag-#{roll(500).to_s(36)}" })
              end

              def lend
                giver = @books[roll(@books.size)]
                alike = @index[giver.tags.max]
                taker = @books[alike.empty? ? 0 : alike[roll(alike.size)]]
                giver.copies -= 1
                taker.copies += 1
              end

              def revise
                old = @books[roll(@books.size)]
                number = old.title[/\\d+/].to_i
                @books[number] = shelve(number, old.title.split.map(&:capitalize).join(' '), old.copies)
              end

              def audit
                checksum = @books.inject(0) { |sum, book| (sum * 31 + book.copies) % 1000000007 }
                "#{@books.sum(&:copies)} #{checksum}"
              end
            end

            def simulate(count)
              library = Library.new(count)
              count.times do |day|
                library.lend
                library.revise if day.even?
              end
              library.audit
            end
            """;

    private Object ruby;

    @Override
    protected void prepare(int size) throws Exception {
        ruby = create("org.jruby.embed.ScriptingContainer");
        call(ruby, "runScriptlet", SCRIPT);
    }

    @Override
    protected long run(int size) throws Exception {
        int books = size * BOOKS_PER_UNIT;
        String[] result = call(ruby, "runScriptlet", "simulate(" + books + ")").toString().split(" ");
        check(Long.parseLong(result[0]) == 10L * books, "a copy is lost");
        return Long.parseLong(result[1]);
    }
}
